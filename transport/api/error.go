package api

import (
	"errors"
	"fmt"
)

// Code classifies an error for programs.
type Code string

// The codes of an Error.
const (
	// CodeInvalid is a request that can never work as written.
	CodeInvalid Code = "invalid"
	// CodeNotFound is a session or key that does not exist.
	CodeNotFound Code = "not_found"
	// CodeConflict is a name or port that is taken.
	CodeConflict Code = "conflict"
	// CodeEnded is a session that is no longer live.
	CodeEnded Code = "ended"
	// CodeBusy is a shell that something else is using. Nothing was run.
	CodeBusy Code = "busy"
	// CodeDenied is an operation that the caller has no right to.
	CodeDenied Code = "denied"
	// CodeCursorExpired is a cursor that retention has passed, or that belongs
	// to another database.
	CodeCursorExpired Code = "cursor_expired"
	// CodeUnsupported is an operation that the other side is too old for.
	CodeUnsupported Code = "unsupported"
	// CodeUnavailable is a node or holder that cannot be reached just now.
	CodeUnavailable Code = "unavailable"
	// CodeUnconfirmed needs a person's word first. The error's Detail is a host's
	// fingerprint, unless that is for ssh to ask, or the path of a project to trust.
	CodeUnconfirmed Code = "unconfirmed"
	// CodeFailed is any other failure.
	CodeFailed Code = "failed"
)

// Error is a failure that crosses the wire. Its message is one line that names
// the cause and the way out.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf gives an error's code: "" for nil, and CodeFailed for an error that
// has none.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return CodeFailed
}
