import { queryOptions } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";

export const totpQuery = queryOptions({ queryKey: ["totp"], queryFn: () => body(api.GET("/session/totp")) });

export async function refreshTotp() {
  await Promise.all([refresh(totpQuery.queryKey), refresh(["session"]), refresh(["sessions"])]);
}
