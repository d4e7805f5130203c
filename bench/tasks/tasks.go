// Package tasks holds the answers of the benchmark's API, for all three surfaces.
// A task's id is made from its title, so nothing is stored.
package tasks

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// Planted is the title of the one task that the planted server spoils.
const Planted = "task-617"

// Title returns the title of the task of scenario n.
func Title(n int) string { return "task-" + strconv.Itoa(n) }

// ID returns the id of the task with a title.
func ID(title string) string { return "t_" + title }

// Task returns the JSON of the task with a title, which must need no escaping.
func Task(title string) string {
	return `{"id":"` + ID(title) + `","title":"` + title + `","state":"open","priority":3,"labels":["backend","storage","weekly"],` +
		`"owner":{"id":42,"name":"build-agent"},"notes":"Rotate the logs, then check that the disk has room for one more week.",` +
		`"created_at":"2027-01-02T03:04:05Z","updated_at":"2027-01-02T03:04:05Z"}`
}

// Find returns the JSON of the task with an id, or else of the error.
func Find(id string) (answer string, found bool) {
	if title, ok := strings.CutPrefix(id, ID("")); ok {
		return Task(title), true
	}
	return `{"error":{"code":"NOT_FOUND","message":"no such task","retryable":false,"request_id":"r_` +
		strconv.FormatUint(rand.Uint64(), 36) + `"}}`, false
}

// Spoil breaks a task in a nested field that no scenario names: only a check of the schema sees it.
func Spoil(task string) string { return strings.Replace(task, `"id":42`, `"id":"42"`, 1) }
