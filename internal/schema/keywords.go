package schema

import (
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

// A shape is the form of a keyword's value.
type shape uint8

const (
	unknown shape = iota
	annotation
	special // translated by code of its own
	verbatim
	number
	flag
	text
	subschema      // judges a part of the value
	subschemaMap   // likewise, by name
	subschemaList  // likewise, by index
	sameValue      // judges the same value
	sameValueMap   // likewise, by name
	sameValueList  // likewise, several times
	definitionsMap // judges nothing until it is referred to
)

var keywords = map[string]shape{
	"title": annotation, "description": annotation, "default": annotation, "example": annotation,
	"examples": annotation, "deprecated": annotation, "readOnly": annotation, "writeOnly": annotation,
	"externalDocs": annotation, "xml": annotation, "$comment": annotation, "$schema": annotation,
	"$id": annotation, "$anchor": annotation, "$dynamicAnchor": annotation, "$vocabulary": annotation,
	"contentEncoding": annotation, "contentMediaType": annotation, "contentSchema": annotation,
	"nullable": annotation, "discriminator": annotation,

	"$ref": special, "$dynamicRef": special, "type": special, "required": special, "pattern": special,
	"enum": special, "exclusiveMinimum": special, "exclusiveMaximum": special, "dependencies": special,
	"dependentRequired": special,

	"const": verbatim, "uniqueItems": flag, "format": text,

	"minimum": number, "maximum": number, "multipleOf": number, "minLength": number, "maxLength": number,
	"minItems": number, "maxItems": number, "minContains": number, "maxContains": number,
	"minProperties": number, "maxProperties": number,

	"items": subschema, "additionalItems": subschema, "unevaluatedItems": subschema, "contains": subschema,
	"additionalProperties": subschema, "unevaluatedProperties": subschema, "propertyNames": subschema,
	"properties": subschemaMap, "patternProperties": subschemaMap, "prefixItems": subschemaList,

	"not": sameValue, "if": sameValue, "then": sameValue, "else": sameValue,
	"dependentSchemas": sameValueMap, "allOf": sameValueList, "anyOf": sameValueList, "oneOf": sameValueList,

	"$defs": definitionsMap, "definitions": definitionsMap,
}

// checkKeywords reports unknown keywords, which JSON Schema would pass over:
// a misspelt "minimum" would make a check that cannot fail.
func checkKeywords(check *source.Checker, n *source.Node) {
	for name, member := range n.Members() {
		switch keywords[name] {
		case unknown:
			if !strings.HasPrefix(name, "x-") {
				check.Failf(member.KeyPos(), "unknown schema keyword %q", name).Suggest(name, jsonv.Keys(keywords))
			}
		case subschema, sameValue:
			checkKeywords(check, member)
		case subschemaMap, subschemaList, sameValueMap, sameValueList, definitionsMap:
			for _, kid := range member.Kids() {
				checkKeywords(check, kid)
			}
		default:
			if name == "required" {
				check.Is(member, source.List)
			}
		}
	}
}
