package schema

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yosida95/uritemplate/v3"

	"github.com/conform/conform/internal/jsonv"
)

// formats returns the formats that OpenAPI adds to JSON Schema's.
func formats() []*jsonschema.Format {
	unchecked := func(any) error { return nil }
	return []*jsonschema.Format{
		{Name: "int32", Validate: integerOf(32)},
		{Name: "int64", Validate: integerOf(64)},
		{Name: "byte", Validate: base64Text},
		{Name: "binary", Validate: unchecked},         // only a known format is kept when compiled
		{Name: "uri-template", Validate: uriTemplate}, // the library's own refuses {?query}
		// The library's own inventions, which no standard defines.
		{Name: "semver", Validate: unchecked},
		{Name: "period", Validate: unchecked},
	}
}

func integerOf(bits int) func(any) error {
	return func(v any) error {
		number, ok := v.(json.Number)
		if !ok {
			return nil
		}
		text := string(number)
		if strings.ContainsAny(text, ".eE") {
			rat := jsonv.Rat(number)
			if rat == nil || !rat.IsInt() {
				return errors.New("not a whole number")
			}
			text = rat.RatString()
		}
		_, err := strconv.ParseInt(text, 10, bits)
		return err
	}
}

// base64Text allows both alphabets of RFC 4648, since OpenAPI names neither.
func base64Text(v any) error {
	text, _ := v.(string)
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	_, err := encoding.DecodeString(strings.TrimRight(text, "=\r\n"))
	return err
}

func uriTemplate(v any) error {
	text, _ := v.(string)
	_, err := uritemplate.New(text)
	return err
}
