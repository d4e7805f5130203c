package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
)

// A Caller is an identity and, if its credentials must be fetched, the way to.
type Caller struct {
	// Identity is what is presented or, with a Login, only the shape of that.
	Identity *core.Identity
	Login    func(context.Context, core.Session) (*Grant, error)
	Every    time.Duration // 0 means until the grant expires or is turned down

	mu      sync.Mutex
	current *Grant
	failure error
}

// A Grant is the result of a login.
type Grant struct {
	Identity *core.Identity
	Secrets  []string
	Expires  time.Time // zero if unknown
}

// signedIn returns a caller's credentials, logging in if they are missing, old,
// or the ones that were just rejected. Cases that meet the same 401 share one login.
func (s *session) signedIn(ctx context.Context, caller *Caller, rejected *core.Identity) (*core.Identity, error) {
	if s.loggingIn {
		return nil, fmt.Errorf("a login cannot use the identity %q, which has a login itself", caller.Identity.Name)
	}
	caller.mu.Lock()
	defer caller.mu.Unlock()
	if g := caller.current; g != nil && g.Identity != rejected && (g.Expires.IsZero() || time.Now().Before(g.Expires)) {
		return g.Identity, nil
	}
	if caller.failure != nil { // trying a bad password once per case could lock the account
		return nil, caller.failure
	}
	grant, err := s.logIn(ctx, caller)
	if err != nil {
		if ctx.Err() == nil {
			caller.failure = err
		}
		return nil, err
	}
	if due := time.Now().Add(caller.Every); caller.Every > 0 && (grant.Expires.IsZero() || due.Before(grant.Expires)) {
		grant.Expires = due
	}
	caller.current = grant
	return grant.Identity, nil
}

// logIn runs a login in a session of its own, since it belongs to no one case.
func (s *session) logIn(ctx context.Context, caller *Caller) (*Grant, error) {
	name := caller.Identity.Name
	login := &session{Runner: s.Runner, current: &core.Case{Name: "login/" + name, Surface: s.current.Surface}, loggingIn: true}
	grant, err := caller.Login(ctx, login)
	login.cleanUp(ctx)
	if grant != nil {
		s.addSecrets(slices.Concat(grant.Secrets, login.cookies))
	}
	// Whatever else a login's answer holds, such as a refresh token, is not shown;
	// nor is it where the answer to a later step repeats it.
	for _, x := range login.recent {
		for text := range jsonv.Strings(x.Content.Value) {
			if x.Class == core.Success && len(text) >= secret.Distinct {
				login.cookies = append(login.cookies, text)
			}
		}
	}
	for i := range login.findings {
		if f := &login.findings[i]; f.about != nil && f.about.Class == core.Success {
			f.Got = f.about.Outcome() + " (a login's answer is not shown)"
		}
	}
	result := login.result(nil, 0)
	for i, f := range result.Findings {
		if strings.HasPrefix(f.Rule, "expect/") { // the step's line may hold a password
			result.Findings[i].Promise = ""
		}
	}
	if err == nil && grant != nil {
		s.keepFindings(result.Findings)
		return grant, nil
	}
	why := "its steps did not end"
	if err != nil {
		why = login.redactor().line(err.Error())
	}
	for _, f := range result.Findings {
		if strings.HasPrefix(f.Rule, "expect/") {
			why = fmt.Sprintf("%s: want %s, got %s", f.Where, f.Want, f.Got)
		}
	}
	return nil, errors.New("the login of " + name + " failed: " + why)
}
