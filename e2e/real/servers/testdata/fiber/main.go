// Command orders is an API behind Fiber's idempotency middleware. It is a module
// of its own, so that conform does not depend on Fiber.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"sync/atomic"

	"github.com/gofiber/fiber/v3"
	"github.com/gofiber/fiber/v3/middleware/idempotency"
)

func main() {
	address := flag.String("listen", "127.0.0.1:3000", "the address to listen on")
	scoped := flag.Bool("scoped", false, "keep each user's keys apart, which is not the default")
	flag.Parse()

	var keys idempotency.Config
	if *scoped {
		keys.KeyScope = user
	}
	var placed atomic.Int64
	app := fiber.New()
	app.Get("/health", func(c fiber.Ctx) error { return c.SendStatus(fiber.StatusOK) })
	app.Get("/stats", func(c fiber.Ctx) error { return c.JSON(fiber.Map{"orders": placed.Load()}) })
	app.Post("/orders", authenticate, idempotency.New(keys), func(c fiber.Ctx) error {
		var order struct {
			Item string `json:"item"`
		}
		if !c.Is("json") {
			return fiber.ErrUnsupportedMediaType
		}
		if json.Unmarshal(c.Body(), &order) != nil || order.Item == "" {
			return fiber.ErrBadRequest
		}
		return c.Status(fiber.StatusCreated).JSON(fiber.Map{"id": placed.Add(1), "item": order.Item, "user": user(c)})
	})
	log.Fatal(app.Listen(*address, fiber.ListenConfig{DisableStartupMessage: true}))
}

func user(c fiber.Ctx) string {
	return map[string]string{"Bearer first-token": "first", "Bearer second-token": "second"}[c.Get(fiber.HeaderAuthorization)]
}

func authenticate(c fiber.Ctx) error {
	if user(c) == "" {
		c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
		return fiber.ErrUnauthorized
	}
	return c.Next()
}
