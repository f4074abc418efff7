import { SsoProviderCard } from "../sso/SsoProviderCard";
import { TeamRule } from "../totp/TeamRule";
import { PageHeader } from "../ui/PageHeader";

export function SignInSettings() {
  return (
    <>
      <PageHeader title="Sign-in" lead="How members get into the console. Your own password is under Account." />
      <SsoProviderCard />
      <TeamRule />
    </>
  );
}
