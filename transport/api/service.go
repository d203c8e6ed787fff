package api

import "context"

// Service is all that a node does for its clients.
type Service interface {
	Sessions
	Terminals
	Events
	Agents
	Workspaces
	Reporter
	Hosts
	Admin
}

// Sessions starts, finds and ends sessions.
type Sessions interface {
	Create(context.Context, CreateRequest) (Session, error)
	Get(context.Context, SessionRef) (Session, error)
	// List gives this machine's live sessions, oldest first, and then ended ones, latest first.
	List(context.Context, ListRequest) ([]Session, error)
	Rename(context.Context, RenameRequest) (Session, error)
	// Stop ends a session's whole process tree and leaves it in the lists.
	Stop(context.Context, SessionRef) (Session, error)
	// Kill ends a session's whole process tree and drops it from the lists.
	Kill(context.Context, SessionRef) (Session, error)
}

// Terminals works inside a session.
type Terminals interface {
	// Attach lasts until the attachment is closed or the context ends.
	Attach(context.Context, AttachRequest) (Attachment, error)
	// Exec returns a running result, not an error, when its time-out passes.
	Exec(context.Context, ExecRequest, ExecIO) (ExecResult, error)
	Send(context.Context, SendRequest) (Sent, error)
	Output(context.Context, OutputRequest) (Output, error)
	// Wait returns a running result when its time-out passes, and otherwise a
	// finished one.
	Wait(context.Context, WaitRequest) (ExecResult, error)
}

// Events reads what has happened.
type Events interface {
	History(context.Context, HistoryRequest) ([]Command, error)
	Events(context.Context, EventsRequest) ([]Event, error)
	// Subscribe calls deliver with each event once and in order, until deliver
	// fails or the context ends.
	Subscribe(ctx context.Context, req SubscribeRequest, deliver func(Event) error) error
}

// Reporter gives the whole picture.
type Reporter interface {
	Status(context.Context, StatusRequest) (Status, error)
	// Watch calls deliver with the status now, and again after it changes, until
	// deliver fails or the context ends. Changes that come close together are merged.
	Watch(ctx context.Context, req StatusRequest, deliver func(Status) error) error
}

// Admin changes the node itself. Only its owner, on its machine, may call it.
type Admin interface {
	Purge(context.Context, None) (PurgeResult, error)
	Identity(context.Context, None) (Identity, error)
	Listen(context.Context, ListenRequest) (Listener, error)
	Authorize(context.Context, AuthorizeRequest) ([]Key, error)
	Keys(context.Context, None) ([]Key, error)
	Revoke(context.Context, RevokeRequest) ([]Key, error)
	Invite(context.Context, InviteRequest) (Invite, error)
}

// None is the request or result of an operation that has none.
type None struct{}
