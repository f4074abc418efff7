import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/layout.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { cache } from "./api/cache";
import { followNotifications } from "./install/worker";
import { ErrorBoundary } from "./ui/ErrorBoundary";
import { surviveTranslation } from "./ui/translation";

surviveTranslation(document.body);
followNotifications();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <ErrorBoundary>
      <QueryClientProvider client={cache}>
        <App />
      </QueryClientProvider>
    </ErrorBoundary>
  </StrictMode>,
);
