package dispatch

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conform/conform/internal/reference"
)

const (
	stateQueued    = "queued"
	stateCompleted = "completed"
	stateCancelled = "cancelled"
	stateDisputed  = "disputed"

	modeLive = "live"
)

func disputeReasons() []string { return []string{"wrong_place", "poor_quality"} }

// A market is the whole state of one server.
type market struct {
	mu     sync.Mutex
	orders []*order // oldest first
}

// An order is a task and what its agent is not shown.
type order struct {
	task
	agent     string
	photos    int
	completes time.Time // zero if it stays queued
}

type task struct {
	ID         string  `json:"id"`
	Capability string  `json:"capability"`
	Subject    string  `json:"subject"`
	City       string  `json:"city"`
	State      string  `json:"state"`
	Offer      offer   `json:"offer"`
	Result     *result `json:"result,omitempty"`
}

type result struct {
	Photos int `json:"photos"`
}

type taskList struct {
	Tasks []task `json:"tasks"`
}

type createdTask struct {
	Created bool `json:"created"`
	task
}

type refusedTask struct {
	Created bool `json:"created"`
	refusal
}

// catchUp completes a task whose time has come. Doing so on each read needs no timers.
func (o *order) catchUp() {
	if o.State == stateQueued && !o.completes.IsZero() && !time.Now().Before(o.completes) {
		o.State, o.Result = stateCompleted, &result{o.photos}
	}
}

// onTask runs a handler of the task that the path names, under the lock.
func (m *market) onTask(handle func(*task) *reference.Answer) reference.Handler {
	return func(c *reference.Call) *reference.Answer {
		m.mu.Lock()
		defer m.mu.Unlock()
		id := c.Text("id")
		for _, o := range m.orders {
			if o.ID == id && o.agent == c.Caller {
				o.catchUp()
				return handle(&o.task)
			}
		}
		return fail(taskNotFound, "This agent has no task "+id+".")
	}
}

func (m *market) listTasks(c *reference.Call) *reference.Answer {
	m.mu.Lock()
	defer m.mu.Unlock()
	list := taskList{Tasks: []task{}}
	for _, o := range m.orders {
		o.catchUp()
		if o.agent == c.Caller && (!c.Has("state") || o.State == c.Text("state")) {
			list.Tasks = append(list.Tasks, o.task)
		}
	}
	if c.Has("limit") {
		list.Tasks = list.Tasks[:min(c.Int("limit"), len(list.Tasks))]
	}
	return reference.JSON(http.StatusOK, list)
}

func (m *market) createTask(c *reference.Call) *reference.Answer {
	if c.Text("mode") == modeLive || c.Has("webhook_url") {
		return fail(planRequired, "Upgrade from the sandbox to send out live tasks or to get webhooks.")
	}
	k, failure := findCapability(c)
	if failure != nil {
		return failure
	}
	q := k.quote(c)
	if !q.Feasible {
		return reference.JSON(http.StatusOK, refusedTask{refusal: q.refusal})
	}
	t := task{
		ID: reference.NewID("tsk_"), Capability: k.Name, Subject: c.Text("spec.subject"),
		City: q.City, State: stateQueued, Offer: *q.Offer,
	}
	o := &order{task: t, agent: c.Caller, photos: cmp.Or(c.Int("spec.photos"), 1)}
	if c.Has("complete_after_ms") {
		o.completes = time.Now().Add(time.Duration(c.Int("complete_after_ms")) * time.Millisecond)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.orders = append(m.orders, o)
	return reference.JSON(http.StatusCreated, createdTask{true, t}).With("Location", "/v1/tasks/"+t.ID)
}

func showTask(t *task) *reference.Answer { return reference.JSON(http.StatusOK, t) }

// cancelTask succeeds on a task that is cancelled already, so that it is safe to repeat.
func cancelTask(t *task) *reference.Answer {
	if t.Result != nil {
		return fail(taskNotCancellable, "Task "+t.ID+" has been carried out. Dispute it if the result is wrong.")
	}
	t.State = stateCancelled
	return showTask(t)
}

func (m *market) disputeTask(c *reference.Call) *reference.Answer {
	if !slices.Contains(disputeReasons(), c.Text("reason")) {
		return fail(badReason, "Give the reason as "+strings.Join(disputeReasons(), " or ")+".")
	}
	return m.onTask(func(t *task) *reference.Answer {
		switch t.State {
		case stateCompleted:
			t.State = stateDisputed
			return showTask(t)
		case stateDisputed:
			return fail(alreadyDisputed, "Task "+t.ID+" is in dispute. Wait for the ruling.")
		default:
			return fail(notDisputable, "Task "+t.ID+" is "+t.State+", so it has no result.")
		}
	})(c)
}
