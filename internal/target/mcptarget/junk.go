package mcptarget

import "sync"

// A junkLog keeps the lines on stdout that came too late for any exchange.
type junkLog struct {
	mu    sync.Mutex
	late  []string
	shown bool // some exchange had junk
}

func (l *junkLog) note(lines []string, shown bool) {
	if len(lines) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.late, l.shown = lines, l.shown || shown
}

func (l *junkLog) unseen() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shown {
		return nil
	}
	return l.late
}
