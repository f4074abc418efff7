// A client router, beside a link and a form that load a whole page.

import { Link, Route, Router, useLocation } from "wouter";
import { set } from "./app";
import { render } from "./react";

function Account() {
  set("route", useLocation()[0]);
  return (
    <>
      <nav>
        <Link href="/">Overview</Link> <Link href="/orders">Orders</Link>{" "}
        <a href="/pages/bootstrap">Old account page</a>
      </nav>
      <Route path="/">
        <h2>Overview</h2>
        <form action="/pages/bootstrap">
          <input name="q" type="search" aria-label="Search" /> <button type="submit">Find</button>
        </form>
      </Route>
      <Route path="/orders">
        <h2>Your orders</h2>
        <button type="button" onClick={() => set("reordered", true)}>
          Order again
        </button>
      </Route>
    </>
  );
}

render(
  <Router base="/pages/router">
    <Account />
  </Router>,
);
