import { useQuery } from "@tanstack/react-query";
import type { Site } from "../api/types";
import { Mailboxes } from "../mail/Mailboxes";
import { SiteMail } from "../settings/SiteMail";
import { Loaded } from "../ui/states";
import { MailIn } from "./MailIn";
import { channelsQuery } from "./queries";
import { SetAside } from "./SetAside";
import { TelegramBots } from "./TelegramBots";

export function SiteChannels({ site }: { site: Site }) {
  return (
    <Loaded query={useQuery(channelsQuery(site.key))}>
      {(channels) => (
        <>
          <Mailboxes site={site} channels={channels} />
          <MailIn site={site} />
          <SetAside site={site} />
          <SiteMail site={site} />
          <TelegramBots site={site} channels={channels} />
        </>
      )}
    </Loaded>
  );
}
