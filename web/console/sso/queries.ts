import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";

/** The provider's name, or null if there is none. Anyone may ask. */
export const ssoNameQuery = queryOptions({
  queryKey: ["sso", "name"],
  queryFn: async () => (await body(api.GET("/session/sso"))).name,
});

export const ssoSettingsQuery = queryOptions({
  queryKey: ["sso", "settings"],
  queryFn: () => body(api.GET("/sso")),
});

export const ssoAccountQuery = queryOptions({
  queryKey: ["sso", "account"],
  queryFn: () => body(api.GET("/session/sso-account")),
});
