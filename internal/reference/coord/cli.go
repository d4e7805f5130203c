package coord

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/pflag"

	"github.com/conform/conform/internal/reference"
)

// The exit codes.
const (
	exitOK           = 0
	exitInternal     = 1
	exitUsage        = 2
	exitConflict     = 3
	exitDenied       = 4
	exitUnavailable  = 5
	exitVerification = 6
	exitInterrupted  = 130

	exitHookDenied = 2 // the harness's convention, whatever the code
)

const (
	maxRetries = 2
	retryPause = 3 * time.Millisecond
)

func (c code) exit() int {
	switch c {
	case badRequest, invalidTransition, dependencyCycle, artifactMismatch, selfReviewForbidden,
		identityAmbiguous, incompatibleVersion, payloadTooLarge:
		return exitUsage
	case conflict, staleRevision, taskOwned, leaseConflict, askPending, idempotencyMismatch, resyncRequired:
		return exitConflict
	case unauthorized, identityRequired, forbidden, policyDenied, capabilityUnavailable, notFound, gone:
		return exitDenied
	case unavailable, enforcementGap, timedOut, outcomeUnknown, daemonUnreachable, rateLimited, resourceQuarantined:
		return exitUnavailable
	case verificationFailed:
		return exitVerification
	default: // INTERNAL, and any code newer than this client
		return exitInternal
	}
}

// An outcome is how a run of the CLI ends.
type outcome struct {
	command command
	answer  *reference.Answer // nil if the daemon was not asked, or not waited for
	stdout  string
	stderr  string
	exit    int
}

// A sender makes one attempt at a command.
type sender func(context.Context, *reference.Operation, reference.Input) *reference.Answer

// RunCLI runs the coord command and returns its exit code. Cancelling ctx interrupts it.
func RunCLI(ctx context.Context, fault string, args []string, getenv func(string) string, stdin io.Reader, stdout, stderr io.Writer) int {
	hook, daemon := reference.Pick(cliFaults(), fault), newClient(getenv)
	o := run(ctx, hook.wrap(daemon.send), args, stdin)
	hook.finish(&o, daemon)

	_, errOut := io.WriteString(stdout, o.stdout)
	_, errErr := io.WriteString(stderr, o.stderr)
	if o.exit == exitOK && errors.Join(errOut, errErr) != nil {
		return exitInternal
	}
	return o.exit
}

func run(ctx context.Context, send sender, args []string, stdin io.Reader) outcome {
	cmd, err := parse(args, stdin)
	if errors.Is(err, pflag.ErrHelp) {
		return outcome{stdout: help()}
	}
	if err != nil {
		return outcome{stderr: "coord: " + err.Error() + "\nRun 'coord --help' for the commands.\n", exit: exitUsage}
	}
	answer := sendWithRetries(ctx, send, cmd)
	if ctx.Err() != nil {
		return outcome{command: cmd, stderr: "coord: interrupted\n", exit: exitInterrupted}
	}
	return conclude(cmd, answer)
}

// sendWithRetries repeats only what is safe to repeat: a read, or a write under its key.
func sendWithRetries(ctx context.Context, send sender, cmd command) *reference.Answer {
	safe := reads(cmd.op) || cmd.input.Key != ""
	for retries := 0; ; retries++ {
		answer := send(ctx, cmd.op, cmd.input)
		if !safe || retries == maxRetries || !code(answer.Code()).retryable() {
			return answer
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return answer
		}
	}
}

func conclude(cmd command, answer *reference.Answer) outcome {
	o := outcome{command: cmd, answer: answer}
	switch {
	case answer.Failed():
		o.stderr, o.exit = string(answer.Body)+"\n", code(answer.Code()).exit()
	case len(answer.Body) > 0:
		o.stdout = string(answer.Body) + "\n"
	}
	if cmd.hook && answer.Get("granted") != any(true) {
		o.exit = exitHookDenied
	}
	return o
}
