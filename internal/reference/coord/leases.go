package coord

import (
	"net/http"

	"github.com/conform/conform/internal/reference"
)

const (
	modeShared    = "shared"
	modeExclusive = "exclusive"
)

type lease struct {
	ID       string `json:"id"`
	Resource string `json:"resource"`
	Mode     string `json:"mode"`
	Holder   string `json:"holder"`
}

func (d *daemon) createLease(c *reference.Call) *reference.Answer {
	wanted := lease{ID: reference.NewID("l_"), Resource: c.Text("resource"), Mode: c.Text("mode"), Holder: c.Caller}
	if failure := seededFailure(wanted.Resource); failure != nil {
		return failure
	}
	for _, held := range d.leases {
		if held.excludes(wanted) {
			return fail(leaseConflict, held.Holder+" has a lease on "+held.Resource+". Wait for its release.",
				details{"holder": held.Holder})
		}
	}
	d.leases[wanted.ID] = wanted
	return reference.JSON(http.StatusCreated, wanted).With("Location", "/v1/leases/"+wanted.ID)
}

func (l lease) excludes(other lease) bool {
	return l.Resource == other.Resource && l.Holder != other.Holder &&
		(l.Mode == modeExclusive || other.Mode == modeExclusive)
}

// seededFailure stands in for the states that no caller can bring about.
func seededFailure(resource string) *reference.Answer {
	switch resource {
	case "fixtures/quarantined":
		return fail(resourceQuarantined, resource+" is in quarantine. Ask an operator to clear it.", nil)
	case "fixtures/overloaded":
		return fail(unavailable, "Too many writes are queued. Retry with the same key.", details{"reason": "writer_queue_full"})
	case "fixtures/slow":
		return fail(timedOut, "The store did not answer in time. Retry with the same key.", nil)
	case "fixtures/uncertain":
		return fail(outcomeUnknown, "The write may or may not have landed. Retry with the same key.", nil)
	case "fixtures/broken":
		return failInternally()
	}
	return nil
}

func (d *daemon) getLease(c *reference.Call) *reference.Answer {
	l, ok := d.leases[c.Text("id")]
	if !ok {
		return noLease(c)
	}
	return reference.JSON(http.StatusOK, l)
}

// releaseLease is open to every agent, so that one that crashed blocks nobody.
func (d *daemon) releaseLease(c *reference.Call) *reference.Answer {
	if _, ok := d.leases[c.Text("id")]; !ok {
		return noLease(c)
	}
	delete(d.leases, c.Text("id"))
	return reference.NoContent()
}

func noLease(c *reference.Call) *reference.Answer {
	return fail(notFound, "There is no lease "+c.Text("id")+". Take a new one.", nil)
}
