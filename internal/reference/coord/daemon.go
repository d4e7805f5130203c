package coord

import (
	"sync"

	"github.com/conform/conform/internal/reference"
)

// A daemon is the whole state of one server.
type daemon struct {
	mu       sync.Mutex
	tasks    []*task // oldest first
	deleted  map[string]bool
	leases   map[string]lease
	admitted int
	changed  chan struct{} // closed and replaced whenever a task changes
}

func newDaemon() *daemon {
	return &daemon{deleted: map[string]bool{}, leases: map[string]lease{}, changed: make(chan struct{})}
}

// locked gives a handler the state to itself.
func (d *daemon) locked(handle reference.Handler) reference.Handler {
	return func(c *reference.Call) *reference.Answer {
		d.mu.Lock()
		defer d.mu.Unlock()
		return handle(c)
	}
}

// onTask is locked for a handler of the task that the path names.
func (d *daemon) onTask(handle func(*reference.Call, *task) *reference.Answer) reference.Handler {
	return d.locked(func(c *reference.Call) *reference.Answer {
		id := c.Text("id")
		if t := d.task(id); t != nil {
			return handle(c, t)
		}
		if d.deleted[id] {
			return fail(gone, "Task "+id+" was deleted. Create a new one.", nil)
		}
		return fail(notFound, "There is no task "+id+". List the tasks to find its id.", nil)
	})
}

func (d *daemon) task(id string) *task {
	for _, t := range d.tasks {
		if t.ID == id {
			return t
		}
	}
	return nil
}

// revise marks a change to a task and wakes those who wait for one.
func (d *daemon) revise(t *task) {
	t.Revision++
	close(d.changed)
	d.changed = make(chan struct{})
}
