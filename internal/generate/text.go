package generate

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"
	// usualLength leaves free text unguessable, and short enough to read.
	usualLength = 12
	longestText = 1 << 20
)

// A dice is fresh randomness that counts how much of it has been used, which
// tells whether a value could be guessed.
type dice struct{ bits float64 }

func (d *dice) roll(n int) int {
	d.bits += math.Log2(float64(n))
	return rand.IntN(n)
}

func (d *dice) text(alphabet string, length int) string {
	out := make([]byte, length)
	for i := range out {
		out[i] = alphabet[d.roll(len(alphabet))]
	}
	return string(out)
}

var (
	laterName = regexp.MustCompile(`(?i)end|expir|until|deadline|due|before|^to$`)
	urlName   = regexp.MustCompile(`(?i)(url|uri)$`)
)

// texts proposes valid strings, best first.
func texts(v view, name string, offset int) []any {
	var proposals []any
	d := &dice{}
	least, most := v.counts(lengths)
	format := v.format()
	switch {
	case format != "":
	case strings.HasSuffix(strings.ToLower(name), "email"):
		format = "email"
	case urlName.MatchString(name):
		format = "uri"
	}
	if text := formatted(d, format, name, offset); text != "" {
		proposals = append(proposals, text)
	}
	if pattern := v.pattern(); pattern != "" {
		if text, _, ok := matching(pattern, least, most); ok {
			proposals = append(proposals, text)
		}
	}
	return append(proposals, d.text(letters, min(max(usualLength, least), most, longestText)))
}

// formatted returns a value of a format. Hosts and addresses are those that are
// reserved for examples (RFC 2606, 3849, 5737), since a target may call them.
func formatted(d *dice, format, name string, offset int) string {
	days := 1 + offset
	if laterName.MatchString(name) {
		days += 30
	}
	when := time.Now().UTC().Truncate(time.Hour).AddDate(0, 0, days)
	word := d.text(letters, usualLength)
	switch format {
	case "date-time":
		return when.Format(time.RFC3339)
	case "date":
		return when.Format(time.DateOnly)
	case "time":
		return when.Add(time.Duration(offset) * time.Minute).Format("15:04:05Z")
	case "duration":
		return fmt.Sprintf("PT%dM", 1+offset)
	case "uuid":
		return uuid.NewString()
	case "email":
		return word + "@example.com"
	case "hostname":
		return word + ".example.com"
	case "uri", "iri", "uri-reference", "iri-reference", "uri-template":
		return "https://example.com/" + word
	case "ipv4":
		return fmt.Sprintf("192.0.2.%d", 1+d.roll(254))
	case "ipv6":
		return "2001:db8::" + d.text(digits, 4)
	case "byte":
		return base64.StdEncoding.EncodeToString([]byte(word))
	case "json-pointer":
		return "/" + word
	case "relative-json-pointer":
		return "0/" + word
	case "int32", "int64":
		return fmt.Sprint(1 + offset)
	case "semver":
		return fmt.Sprintf("1.%d.0", offset)
	}
	return ""
}
