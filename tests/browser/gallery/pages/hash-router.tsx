import { createRoot } from "react-dom/client";
import { Route, Router, Switch } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { main } from "./shop";

createRoot(main).render(
  <Router hook={useHashLocation}>
    <Switch>
      <Route path="/">
        <input aria-label="Street" />
      </Route>
      <Route path="/cart">
        <h2>Cart</h2>
      </Route>
      <p role="alert">No such page</p>
    </Switch>
  </Router>,
);
