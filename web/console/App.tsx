import { useQuery } from "@tanstack/react-query";
import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Link, Redirect, Route, Switch } from "wouter";
import { useSilenceWhile } from "./alerts/push";
import { AuditPage } from "./audit/AuditPage";
import { InboxPage } from "./inbox/InboxPage";
import { MailSignInPage } from "./mail/MailSignInPage";
import { ForgotPasswordPage, PasswordLinkPage } from "./session/PasswordPages";
import { SetupPage } from "./session/SetupPage";
import { SignInLinkPage, SignInPage } from "./session/SignInPage";
import { SessionContext, sessionQuery } from "./session/session";
import { SettingsPage } from "./settings/SettingsPage";
import { Shell } from "./shell/Shell";
import { SiteSection } from "./sites/SiteSection";
import { SsoReturnPage } from "./sso/SsoReturnPage";
import { TotpGate } from "./totp/TotpGate";
import { Empty, Loaded, Loading } from "./ui/states";
import { useAppliedTheme } from "./ui/theme";

const RunPage = lazy(() => import("./flows/trace/RunPage"));

export function App() {
  useAppliedTheme();
  return (
    <Switch>
      <Route path="/setup" component={SetupPage} />
      <Route path="/sign-in" component={SignInLinkPage} />
      <Route path="/sso" component={SsoReturnPage} />
      <Route path="/password" component={PasswordLinkPage} />
      <Route path="/forgot-password" component={ForgotPasswordPage} />
      <Route component={Console} />
    </Switch>
  );
}

/** Sign-in stands in for the page that was asked for, so the address survives it. */
function Console() {
  const query = useQuery(sessionQuery);
  useSilenceWhile(query.data === null);
  return (
    <Loaded query={query}>
      {(session) =>
        session ? (
          <SessionContext key={session.member.id} value={session}>
            <TotpGate>
              <Shell>
                <Suspense fallback={<Loading />}>
                  <Pages />
                </Suspense>
              </Shell>
            </TotpGate>
          </SessionContext>
        ) : (
          <SignInPage />
        )
      }
    </Loaded>
  );
}

function Pages() {
  return (
    <Switch>
      <Route path="/inbox/:id?">{({ id }) => <InboxPage selected={id} />}</Route>
      <Route path="/sites/:key?/:path?">{({ key, path }) => <SiteSection siteKey={key} path={path} />}</Route>
      <Route path="/runs/:id">{({ id }) => <RunPage id={id} />}</Route>
      <Route path="/audit" component={AuditPage} />
      <Route path="/settings/:path?">{({ path }) => <SettingsPage path={path} />}</Route>
      <Route path="/mail-sign-in" component={MailSignInPage} />
      <Route path="/">
        <Redirect to="/inbox" replace />
      </Route>
      <Route>
        <h1 className="visually-hidden">Not found</h1>
        <Empty icon={Compass} title="There is no page here">
          <Link href="/inbox">Go to the inbox</Link>
        </Empty>
      </Route>
    </Switch>
  );
}
