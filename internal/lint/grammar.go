package lint

import (
	"context"

	"github.com/getkin/kin-openapi/openapi3"
)

// A model is one of kin-openapi's objects.
type model interface {
	UnmarshalJSON([]byte) error
	Validate(context.Context, ...openapi3.ValidationOption) error
}

// A kind is a type of object in a spec.
type kind string

const (
	rootKind       kind = "document"
	componentsKind kind = "components"
	pathsKind      kind = "paths"
	pathKind       kind = "path"
	operationKind  kind = "operation"
	parameterKind  kind = "parameter"
	bodyKind       kind = "request body"
	responsesKind  kind = "responses"
	responseKind   kind = "response"
	headerKind     kind = "header"
	mediaKind      kind = "media type"
	encodingKind   kind = "encoding"
	exampleKind    kind = "example"
	linkKind       kind = "link"
	schemaKind     kind = "schema"
	schemeKind     kind = "security scheme"
	serverKind     kind = "server"
	infoKind       kind = "info"
	tagKind        kind = "tag"
)

// A field is a member that holds other objects.
type field struct {
	of   kind
	many bool
	// stub stands in for the member while its holder is judged, as JSON. Without
	// one the member is left out.
	stub string
}

// A form says how to judge one kind of object, and where its parts are.
type form struct {
	model  func() model
	fields map[string]field
	each   kind // of every member that is no extension
}

func modelOf[T any, P interface {
	*T
	model
}]() model {
	return P(new(T))
}

// grammar covers OpenAPI 3 and, by the keys that differ, Swagger 2.
func grammar() map[kind]form {
	one, many := func(k kind) field { return field{of: k} }, func(k kind) field { return field{of: k, many: true} }
	schema, content := field{of: schemaKind, stub: `{}`}, field{of: mediaKind, many: true, stub: `{"*/*":{}}`}
	parameter := map[string]field{"schema": schema, "content": content, "examples": many(exampleKind)}
	path := map[string]field{"parameters": many(parameterKind), "servers": many(serverKind), "additionalOperations": many(operationKind)}
	for _, method := range []string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"} {
		path[method] = one(operationKind)
	}
	subschemas := map[string]field{"items": schema}
	for _, keyword := range []string{
		"not", "if", "then", "else", "contains", "propertyNames", "additionalProperties", "unevaluatedProperties", "unevaluatedItems",
	} {
		subschemas[keyword] = one(schemaKind)
	}
	for _, keyword := range []string{"properties", "patternProperties", "dependentSchemas", "$defs", "allOf", "anyOf", "oneOf", "prefixItems"} {
		subschemas[keyword] = many(schemaKind)
	}
	return map[kind]form{
		rootKind: {model: modelOf[openapi3.T], fields: map[string]field{
			"info": {of: infoKind, stub: `{"title":"-","version":"-"}`}, "paths": {of: pathsKind, stub: `{}`},
			"components": one(componentsKind), "webhooks": many(pathKind), "servers": many(serverKind), "tags": many(tagKind),
			"definitions": many(schemaKind), "parameters": many(parameterKind), "responses": many(responseKind),
		}},
		componentsKind: {model: modelOf[openapi3.Components], fields: map[string]field{
			"schemas": many(schemaKind), "responses": many(responseKind), "parameters": many(parameterKind),
			"examples": many(exampleKind), "requestBodies": many(bodyKind), "headers": many(headerKind),
			"securitySchemes": many(schemeKind), "links": many(linkKind), "callbacks": many(pathsKind),
			"pathItems": many(pathKind), "mediaTypes": many(mediaKind),
		}},
		pathsKind: {each: pathKind},
		pathKind:  {model: modelOf[openapi3.PathItem], fields: path},
		operationKind: {model: modelOf[openapi3.Operation], fields: map[string]field{
			"parameters": many(parameterKind), "requestBody": one(bodyKind), "callbacks": many(pathsKind), "servers": many(serverKind),
			"responses": {of: responsesKind, stub: `{"default":{"description":""}}`},
		}},
		parameterKind: {model: modelOf[openapi3.Parameter], fields: parameter},
		headerKind:    {model: modelOf[openapi3.Header], fields: parameter},
		bodyKind:      {model: modelOf[openapi3.RequestBody], fields: map[string]field{"content": content}},
		responsesKind: {each: responseKind},
		responseKind: {model: modelOf[openapi3.Response], fields: map[string]field{
			"content": many(mediaKind), "headers": many(headerKind), "links": many(linkKind), "schema": schema,
		}},
		mediaKind: {model: modelOf[openapi3.MediaType], fields: map[string]field{
			"schema": schema, "itemSchema": schema, "examples": many(exampleKind), "encoding": many(encodingKind),
		}},
		encodingKind: {model: modelOf[openapi3.Encoding], fields: map[string]field{"headers": many(headerKind)}},
		exampleKind:  {model: modelOf[openapi3.Example]},
		linkKind:     {model: modelOf[openapi3.Link]},
		schemaKind:   {model: modelOf[openapi3.Schema], fields: subschemas},
		schemeKind:   {model: modelOf[openapi3.SecurityScheme]},
		serverKind:   {model: modelOf[openapi3.Server]},
		infoKind:     {model: modelOf[openapi3.Info]},
		tagKind:      {model: modelOf[openapi3.Tag]},
	}
}

// unknownToKin returns the fields of OpenAPI 3.2 that kin-openapi may take for slips.
func unknownToKin() []string {
	return []string{
		"$self", "summary", "description", "name", "parent", "kind", "deprecated", "dataValue", "serializedValue",
		"itemEncoding", "prefixEncoding", "encoding", "oauth2MetadataUrl", "deviceAuthorization", "deviceAuthorizationUrl", "nodeType",
	}
}
