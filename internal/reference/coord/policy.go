package coord

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/conform/conform/internal/reference"
)

const (
	actionWrite   = "write"
	actionDeploy  = "deploy"
	actionNetwork = "network"

	versionHeader = "Coord-Version"
	apiVersion    = 1
)

type admission struct {
	Granted  bool `json:"granted"`
	NeedsYou bool `json:"needs_you"`
}

type health struct {
	Version         int      `json:"version"`
	Leases          int      `json:"leases"`
	Admitted        int      `json:"admitted"`
	EnforcementGaps []string `json:"enforcement_gaps"`
}

func (d *daemon) admit(c *reference.Call) *reference.Answer {
	switch resource := c.Text("resource"); {
	case strings.HasPrefix(resource, "protected/"):
		return fail(policyDenied, "The policy protects "+resource+". Leave it as it is.", nil)
	case c.Text("action") == actionNetwork:
		return fail(capabilityUnavailable, "This daemon cannot police the network. Work offline.", nil)
	case c.Text("action") == actionDeploy:
		return reference.JSON(http.StatusOK, admission{NeedsYou: true})
	}
	d.admitted++
	return reference.JSON(http.StatusOK, admission{Granted: true})
}

func (d *daemon) doctor(c *reference.Call) *reference.Answer {
	if c.Has(versionHeader) && c.Int(versionHeader) != apiVersion {
		return fail(incompatibleVersion, fmt.Sprintf("This daemon speaks version %d. Use a client that does.", apiVersion),
			details{"version": apiVersion})
	}
	return reference.JSON(http.StatusOK, health{
		Version: apiVersion, Leases: len(d.leases), Admitted: d.admitted, EnforcementGaps: []string{actionNetwork},
	})
}
