package mcptarget

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"
)

// streams gives the data of the messages in each.
var streams = map[string][]string{
	"":                                   nil,
	"data: a\n\n":                        {"a"},
	"\uFEFFdata:a\r\n\r\ndata:  b\r\r":   {"a", " b"},
	"data: a\r\ndata\r\ndata: b\r\n\r\n": {"a\n\nb"},
	": ping\n\nid: 1\nretry: 5\n\n":      nil,
	"id: 1\ndata:\n\ndata: a: b\n\n":     {"", "a: b"},
	"event: other\ndata: a\n\ndata: b":   {"b"},
	"event: message\ndatum: a\ndata: b":  {"b"},
}

func collect(t *testing.T, stream io.Reader) (all []string) {
	for data, err := range events(stream) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, string(data))
	}
	return all
}

func TestEvents(t *testing.T) {
	for stream, want := range streams {
		NewWithT(t).Expect(collect(t, strings.NewReader(stream))).To(Equal(want), "in %q", stream)
	}
}

// FuzzEvents holds that neither the sizes of reads nor the kind of line break changes an event.
func FuzzEvents(f *testing.F) {
	for stream := range streams {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		whole := collect(t, strings.NewReader(stream))
		for _, other := range []io.Reader{
			iotest.OneByteReader(strings.NewReader(stream)),
			iotest.DataErrReader(strings.NewReader(stream)),
			strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream)),
		} {
			if got := collect(t, other); !slices.Equal(got, whole) {
				t.Fatalf("got %q, and %q in one read", got, whole)
			}
		}
	})
}
