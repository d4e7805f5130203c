package coord

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/conform/conform/internal/reference"
)

const (
	stateOpen    = "open"
	stateBlocked = "blocked"
	stateDone    = "done"

	checksPassed = "passed"
	checksFailed = "failed"

	approve         = "approve"
	defaultPriority = 3
)

type task struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Priority  int      `json:"priority"`
	State     string   `json:"state"`
	Revision  int      `json:"revision"`
	Labels    []string `json:"labels"`
	DependsOn []string `json:"depends_on"`
	Due       string   `json:"due,omitempty"`
	Holder    string   `json:"holder,omitempty"`
	Artifact  string   `json:"artifact,omitempty"`
	Checks    string   `json:"checks,omitempty"`
}

type taskList struct {
	Tasks []task `json:"tasks"`
}

type waitResult struct {
	Matched bool   `json:"matched"`
	State   string `json:"state"`
	Cursor  int    `json:"cursor"`
}

func (t *task) answer(status int) *reference.Answer {
	return reference.JSON(status, t).With("ETag", fmt.Sprintf(`"%d"`, t.Revision))
}

func (d *daemon) listTasks(c *reference.Call) *reference.Answer {
	list := taskList{Tasks: []task{}}
	for _, t := range d.tasks {
		if !c.Has("state") || t.State == c.Text("state") {
			list.Tasks = append(list.Tasks, *t)
		}
	}
	if c.Has("limit") {
		list.Tasks = list.Tasks[:min(c.Int("limit"), len(list.Tasks))]
	}
	return reference.JSON(http.StatusOK, list)
}

func (d *daemon) createTask(c *reference.Call) *reference.Answer {
	t := &task{
		ID: reference.NewID("t_"), Title: c.Text("title"), Priority: cmp.Or(c.Int("priority"), defaultPriority),
		State: stateOpen, Revision: 1, Labels: c.Texts("labels"), DependsOn: []string{}, Due: c.Text("due"),
	}
	d.tasks = append(d.tasks, t)
	return t.answer(http.StatusCreated).With("Location", "/v1/tasks/"+t.ID)
}

func showTask(_ *reference.Call, t *task) *reference.Answer { return t.answer(http.StatusOK) }

func (d *daemon) updateTask(c *reference.Call, t *task) *reference.Answer {
	if c.Has("revision") && c.Int("revision") != t.Revision {
		return fail(staleRevision, "Task "+t.ID+" has changed. Read it again, then redo your edit.",
			details{"revision": t.Revision})
	}
	state := cmp.Or(c.Text("state"), t.State)
	if t.State == stateDone && state != stateDone {
		return fail(invalidTransition, "Task "+t.ID+" is done, which is final. Create a new task.", details{"state": t.State})
	}
	for _, id := range c.Texts("depends_on") {
		if d.task(id) == nil {
			return fail(badRequest, "There is no task "+id+" to depend on.", nil)
		}
		if d.reaches(id, t.ID, map[string]bool{}) {
			return fail(dependencyCycle, "Task "+t.ID+" would wait for itself. Drop the dependency on "+id+".", nil)
		}
	}
	if c.Has("depends_on") {
		t.DependsOn = c.Texts("depends_on")
	}
	t.State = state
	t.Title = cmp.Or(c.Text("title"), t.Title)
	t.Priority = cmp.Or(c.Int("priority"), t.Priority)
	t.Artifact = cmp.Or(c.Text("artifact"), t.Artifact)
	t.Checks = cmp.Or(c.Text("checks"), t.Checks)
	d.revise(t)
	return t.answer(http.StatusOK)
}

// reaches reports whether a chain of dependencies leads from one task to another.
func (d *daemon) reaches(from, to string, visited map[string]bool) bool {
	if from == to {
		return true
	}
	if visited[from] {
		return false
	}
	visited[from] = true
	return slices.ContainsFunc(d.task(from).DependsOn, func(id string) bool { return d.reaches(id, to, visited) })
}

func (d *daemon) deleteTask(_ *reference.Call, t *task) *reference.Answer {
	for _, other := range d.tasks {
		if slices.Contains(other.DependsOn, t.ID) {
			return fail(conflict, "Task "+other.ID+" depends on "+t.ID+". Remove that dependency first.",
				details{"dependent": other.ID, "revision": t.Revision})
		}
	}
	d.tasks = slices.DeleteFunc(d.tasks, func(other *task) bool { return other == t })
	d.deleted[t.ID] = true
	d.revise(t)
	return reference.NoContent()
}

func (d *daemon) claimTask(c *reference.Call, t *task) *reference.Answer {
	if t.Holder != "" {
		return fail(taskOwned, "Task "+t.ID+" is held by "+t.Holder+". Pick another task.",
			details{"holder": t.Holder, "revision": t.Revision})
	}
	t.Holder = c.Caller
	d.revise(t)
	return t.answer(http.StatusOK)
}

func (d *daemon) reviewTask(c *reference.Call, t *task) *reference.Answer {
	approved := c.Text("verdict") == approve
	switch {
	case approved && t.Holder == c.Caller:
		return fail(selfReviewForbidden, "You hold task "+t.ID+". Ask another agent to approve it.", nil)
	case c.Has("artifact") && c.Text("artifact") != t.Artifact:
		return fail(artifactMismatch, "Task "+t.ID+" has another artifact. Review the current one.",
			details{"artifact": t.Artifact})
	case approved && t.Checks == checksFailed:
		return fail(verificationFailed, "The checks of task "+t.ID+" failed. Fix them first.", details{"revision": t.Revision})
	case approved:
		t.State = stateDone
	}
	d.revise(t)
	return t.answer(http.StatusOK)
}

func (d *daemon) waitForTask(c *reference.Call) *reference.Answer {
	ctx, cancel := context.WithTimeout(c.Request.Context(), time.Duration(c.Int("timeout_ms"))*time.Millisecond)
	defer cancel()
	for {
		var changed chan struct{} // stays nil once the answer is final
		answer := d.onTask(func(c *reference.Call, t *task) *reference.Answer {
			if c.Int("cursor") > t.Revision {
				return fail(resyncRequired, "Task "+t.ID+" never had that revision. Go on from the cursor given here.",
					details{"cursor": t.Revision})
			}
			result := waitResult{Matched: t.State == c.Text("state"), State: t.State, Cursor: t.Revision}
			if !result.Matched {
				changed = d.changed
			}
			return reference.JSON(http.StatusOK, result)
		})(c)
		if changed == nil {
			return answer
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return answer
		}
	}
}
