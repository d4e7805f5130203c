package script

import (
	"net/url"
	"strings"
)

// noteLink keeps what a Location means, if that depends on the request which got it.
func (e *execution) noteLink(request, location string) {
	base, err := url.Parse(request)
	if err != nil || location == "" || strings.HasPrefix(location, "/") {
		return
	}
	if link, err := base.Parse(location); err == nil {
		if e.links == nil {
			e.links = map[string]string{}
		}
		e.links[location] = link.String()
	}
}

// follow returns a path with the saved link that it starts with resolved.
func (e *execution) follow(path string) string {
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], "/?") {
		if link, saved := e.links[path[:end]]; saved {
			return link + path[end:]
		}
	}
	return path
}
