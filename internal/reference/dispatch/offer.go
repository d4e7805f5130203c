package dispatch

import (
	"cmp"
	"math"
	"net/http"
	"slices"

	"github.com/conform/conform/internal/reference"
)

const (
	coverageUnavailable = "coverage_unavailable"
	slaUnavailable      = "sla_unavailable"

	reachKM         = 30
	fastestMinutes  = 60
	standardMinutes = 240
)

type capability struct {
	Name       string `json:"capability"`
	PriceCents int    `json:"price_cents"`
}

type capabilityList struct {
	Capabilities []capability `json:"capabilities"`
}

func catalogue() []capability {
	return []capability{{"photo_survey", 900}, {"parcel_check", 600}}
}

// An offer is a deadline that can be met, and its price.
type offer struct {
	DeadlineMinutes int `json:"deadline_minutes"`
	PriceCents      int `json:"price_cents"`
}

func (k capability) within(minutes int) offer {
	if minutes < standardMinutes {
		return offer{minutes, 2 * k.PriceCents}
	}
	return offer{minutes, k.PriceCents}
}

// A refusal says why there is no offer and what the caller could do instead.
type refusal struct {
	Reason       string  `json:"reason,omitempty"`
	NearestCity  string  `json:"nearest_city,omitempty"`
	DistanceKM   int     `json:"distance_km,omitempty"`
	WaitlistURL  string  `json:"waitlist_url,omitempty"`
	Alternatives []offer `json:"alternatives,omitempty"`
}

type quote struct {
	Feasible bool   `json:"feasible"`
	City     string `json:"city,omitempty"`
	Offer    *offer `json:"offer,omitempty"`
	refusal
}

type place struct {
	name     string
	lat, lon float64
}

// distanceKM uses the haversine formula.
func (p place) distanceKM(q place) float64 {
	const earthRadiusKM, radians = 6371, math.Pi / 180
	hav := func(degrees float64) float64 { return (1 - math.Cos(degrees*radians)) / 2 }
	h := hav(q.lat-p.lat) + math.Cos(p.lat*radians)*math.Cos(q.lat*radians)*hav(q.lon-p.lon)
	return 2 * earthRadiusKM * math.Asin(math.Sqrt(min(h, 1)))
}

func nearestCity(to place) place {
	live := []place{{"Lisbon", 38.72, -9.14}, {"Berlin", 52.52, 13.40}}
	return slices.MinFunc(live, func(a, b place) int { return cmp.Compare(a.distanceKM(to), b.distanceKM(to)) })
}

// findCapability returns the capability that a call names, or else the error.
func findCapability(c *reference.Call) (capability, *reference.Answer) {
	name := c.Text("capability")
	for _, k := range catalogue() {
		if k.Name == name {
			return k, nil
		}
	}
	switch name { // the seeded fixtures
	case "follow_person":
		return capability{}, fail(capabilityRefused, "We do not take on this kind of work.")
	case "carry_cash":
		return capability{}, fail(policyDenied, "The owner of this agent has ruled out this kind of work.")
	case "broken_fixture":
		return capability{}, fail(serverError, "We failed to handle this request.")
	}
	return capability{}, fail(capabilityUnknown, "There is no capability "+name+". List them to find one.")
}

func listCapabilities(*reference.Call) *reference.Answer {
	return reference.JSON(http.StatusOK, capabilityList{catalogue()})
}

func getCapability(c *reference.Call) *reference.Answer {
	k, failure := findCapability(c)
	if failure != nil {
		return failure
	}
	return reference.JSON(http.StatusOK, k)
}

func createQuote(c *reference.Call) *reference.Answer {
	k, failure := findCapability(c)
	if failure != nil {
		return failure
	}
	return reference.JSON(http.StatusOK, k.quote(c))
}

func (k capability) quote(c *reference.Call) quote {
	site := place{lat: c.Float("location.lat"), lon: c.Float("location.lon")}
	city := nearestCity(site)
	if distance := city.distanceKM(site); distance > reachKM {
		return quote{refusal: refusal{
			Reason: coverageUnavailable, NearestCity: city.name, DistanceKM: int(math.Round(distance)),
			WaitlistURL: "https://dispatch.example/waitlist",
		}}
	}
	minutes := cmp.Or(c.Int("deadline_minutes"), standardMinutes)
	if minutes < fastestMinutes {
		return quote{refusal: refusal{
			Reason: slaUnavailable, Alternatives: []offer{k.within(fastestMinutes), k.within(standardMinutes)},
		}}
	}
	return quote{Feasible: true, City: city.name, Offer: new(k.within(minutes))}
}
