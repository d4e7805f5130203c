import { check } from "k6";
import { SharedArray } from "k6/data";
import execution from "k6/execution";
import http from "k6/http";

const valid = require("./validators.js");
const rows = new SharedArray("rows", () => JSON.parse(open("./rows.json")));

export const options = { iterations: rows.length, thresholds: { checks: ["rate==1"] } };

export default function () {
  const { title } = rows[execution.scenario.iterationInTest];
  const url = `${__ENV.URL}/tasks`;

  const created = http.post(url, JSON.stringify({ title }), { headers: { "Content-Type": "application/json" } });
  const task = created.json();
  check(null, { create: created.status === 201 && task.title === title && task.state === "open" && valid.Task(task) });

  // The tag keeps k6 from making a time series for each id.
  const read = http.get(`${url}/${task.id}`, { tags: { name: "read" } });
  const again = read.json();
  check(null, { read: read.status === 200 && again.id === task.id && again.title === title && valid.Task(again) });

  const missing = http.get(`${url}/missing`);
  const body = missing.json();
  check(null, { missing: missing.status === 404 && body.error.code === "NOT_FOUND" && body.error.retryable === false && valid.Error(body) });
}
