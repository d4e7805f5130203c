"""An ordinary FastAPI app, with the framework's defaults left as they are."""

import itertools
import os
import secrets
from datetime import date
from enum import Enum
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Query, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field

app = FastAPI(title="Shop", version="1.0")
tokens: dict[str, str] = {}
items: dict[int, "Item"] = {}
ids = itertools.count(1)


class Problem(BaseModel):
    detail: str


class Credentials(BaseModel):
    username: str
    password: str


class Session(BaseModel):
    token: str


class Size(str, Enum):
    small = "small"
    large = "large"


class Draft(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    quantity: int = Field(ge=0, le=1000)
    size: Size = Size.small
    sku: str | None = Field(default=None, pattern=r"^[A-Z]{3}-[0-9]{4}$")
    expires: date | None = None
    tags: list[str] = Field(default=[], max_length=5)


class Item(Draft):
    id: int
    owner: str


def problems(*statuses: int):
    return {status: {"model": Problem} for status in statuses}


async def caller(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    if bearer.credentials not in tokens:
        raise HTTPException(401, "Unknown token", {"WWW-Authenticate": "Bearer"})
    return tokens[bearer.credentials]


Caller = Annotated[str, Depends(caller)]


async def owned(item_id: int, user: Caller) -> Item:
    if item_id not in items or items[item_id].owner != user:
        raise HTTPException(404, "No such item")
    return items[item_id]


Owned = Annotated[Item, Depends(owned)]


@app.get("/health")
async def health() -> dict[str, bool]:
    return {"ok": True}


@app.post("/login", responses=problems(401))
async def login(credentials: Credentials) -> Session:
    known = credentials.username in os.environ["SHOP_USERS"].split(",")
    if not known or credentials.password != os.environ["SHOP_PASSWORD"]:
        raise HTTPException(401, "Wrong name or password", {"WWW-Authenticate": "Bearer"})
    token = secrets.token_hex(16)
    tokens[token] = credentials.username
    return Session(token=token)


@app.get("/items", responses=problems(401))
async def list_items(user: Caller, size: Size | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 500) -> list[Item]:
    return [item for item in items.values() if item.owner == user and size in (None, item.size)][:limit]


@app.post("/items", status_code=201, responses=problems(401))
async def create_item(draft: Draft, user: Caller, response: Response) -> Item:
    item = Item(id=next(ids), owner=user, **draft.model_dump())
    items[item.id] = item
    response.headers["Location"] = f"/items/{item.id}"
    return item


@app.get("/items/{item_id}", responses=problems(401, 404))
async def read_item(item: Owned) -> Item:
    return item


@app.put("/items/{item_id}", responses=problems(401, 404))
async def replace_item(draft: Draft, item: Owned) -> Item:
    items[item.id] = item.model_copy(update=draft.model_dump())
    return items[item.id]


@app.delete("/items/{item_id}", status_code=204, responses=problems(401, 404))
async def delete_item(item: Owned) -> None:
    del items[item.id]
