package wire

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
)

// Body encodes a request's body for an operation that takes content, which may
// be empty. It returns the bytes and their Content-Type.
func Body(body *core.Body, content spec.Content) (encoded []byte, contentType string, err error) {
	media := content.Preferred()
	if contentType = body.MediaType; contentType != "" {
		media = content.For(contentType)
	} else if contentType = spec.JSON; media != nil {
		contentType = Concrete(media)
	}
	switch bare := spec.BareType(contentType); {
	case body.Raw != nil:
		return body.Raw, contentType, nil
	case spec.IsJSON(bare):
		return jsonv.Append(nil, body.Value), contentType, nil
	case bare == spec.Form && isObject(body.Value):
		return []byte(form(media, body.Value)), contentType, nil
	case strings.HasPrefix(bare, "multipart/") && isObject(body.Value):
		return multipartBody(media, body.Value, bare)
	}
	return []byte(jsonv.Text(body.Value)), contentType, nil
}

// Concrete returns the Content-Type to send for a media type, wildcard or not.
func Concrete(media *spec.Media) string {
	family, subtype, _ := strings.Cut(media.Type, "/")
	switch {
	case !strings.Contains(subtype, "*"):
		return media.Declared
	case family == "text":
		return "text/plain"
	case schema.IsBinary(media.Schema.Compiled()) || family != "*" && family != "application":
		return "application/octet-stream"
	}
	return spec.JSON
}

func isObject(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

func encodingOf(media *spec.Media, name string) *spec.Param {
	if media == nil {
		return nil
	}
	return media.Fields[name]
}

func form(media *spec.Media, value any) string {
	fields, _ := value.(map[string]any)
	var pairs []string
	for _, name := range jsonv.Keys(fields) {
		field := encodingOf(media, name)
		if field == nil {
			field = &spec.Param{Name: name, In: spec.InQuery, Style: openapi3.SerializationForm, Explode: true}
			if isObject(fields[name]) { // OpenAPI's default content type for an object
				field.MediaType = spec.JSON
			}
		}
		if pair := Param(field, fields[name]); pair != "" {
			pairs = append(pairs, pair)
		}
	}
	return strings.Join(pairs, "&")
}

func multipartBody(media *spec.Media, value any, mediaType string) (encoded []byte, contentType string, err error) {
	var out bytes.Buffer
	parts := multipart.NewWriter(&out)
	// A replay must be the same bytes, so the boundary comes from the content.
	if err := parts.SetBoundary(fmt.Sprintf("%.16x", sha256.Sum256(jsonv.Append(nil, value)))); err != nil {
		return nil, "", err
	}
	fields, _ := value.(map[string]any)
	for _, name := range jsonv.Keys(fields) {
		encoding := cmp.Or(encodingOf(media, name), &spec.Param{Explode: true})
		items, isList := fields[name].([]any)
		switch {
		case isList && !encoding.Explode && encoding.MediaType == "":
			items = []any{Param(&spec.Param{In: spec.InHeader, Delimiter: encoding.Delimiter}, items)}
		case !isList:
			items = []any{fields[name]}
		}
		for _, item := range items {
			part, err := parts.CreatePart(partHeader(media, name, encoding.MediaType, item))
			if err != nil {
				return nil, "", err
			}
			if _, err := part.Write([]byte(scalar(item))); err != nil {
				return nil, "", err
			}
		}
	}
	err = parts.Close()
	return out.Bytes(), mime.FormatMediaType(mediaType, map[string]string{"boundary": parts.Boundary()}), err
}

func partHeader(media *spec.Media, name, mediaType string, value any) textproto.MIMEHeader {
	disposition, fallback := multipart.FileContentDisposition(name, name), ""
	switch {
	case media != nil && isFile(media.Schema, name):
		fallback = "application/octet-stream"
	case isObject(value):
		fallback = spec.JSON
		fallthrough
	default:
		disposition, _, _ = strings.Cut(disposition, `; filename="`)
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if mediaType == "" || strings.Contains(mediaType, "*") {
		mediaType = fallback
	}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	return header
}

func isFile(body *schema.Schema, name string) bool {
	property := schema.Property(body.Compiled(), name)
	return schema.IsBinary(property) || schema.IsBinary(schema.Items(property))
}
