package holder

import "time"

const (
	noticeTime = 2500 * time.Millisecond
	// noticeOutput is how much output takes a notice down early.
	noticeOutput = 8 << 10
)

// notice is a line of Lake's own over one client's last row. It is lifted while
// output passes, so it never scrolls into that client's history.
type notice struct {
	text  string
	drawn bool
	timer *time.Timer
	// passed is the output since it went up.
	passed int
}

// Notify implements api.Attachment.
func (c *client) Notify(text string) error {
	s := c.s
	s.mu.Lock()
	defer s.mu.Unlock()
	c.endNotice()
	var timer *time.Timer
	timer = s.after(noticeTime, func() {
		if c.notice.timer == timer {
			c.endNotice()
		}
	})
	c.notice = notice{text: text, timer: timer}
	c.drawNotice()
	return nil
}

func (c *client) drawNotice() {
	// A smaller terminal has no such row to put back.
	session := c.s.state.Session.Size
	if c.notice.text != "" && !c.notice.drawn && !c.stale && c.size.Cols >= session.Cols && c.size.Rows >= session.Rows {
		c.notice.drawn = true
		c.send(c.s.screen.PaintLastRow(c.notice.text))
	}
}

func (c *client) liftNotice() {
	if c.notice.drawn {
		c.notice.drawn = false
		c.send(c.s.screen.PaintLastRow(""))
	}
}

func (c *client) endNotice() {
	if c.notice.timer != nil {
		c.liftNotice()
		c.notice.timer.Stop()
		c.notice = notice{}
	}
}

func (s *session) drawNotices() {
	for _, c := range s.clients.all {
		c.drawNotice()
	}
}

// liftNotices makes way for so many bytes of output.
func (s *session) liftNotices(bytes int) {
	for _, c := range s.clients.all {
		c.liftNotice()
		if c.notice.passed += bytes; c.notice.passed > noticeOutput {
			c.endNotice()
		}
	}
}

func (s *session) endNotices() {
	for _, c := range s.clients.all {
		c.endNotice()
	}
}
