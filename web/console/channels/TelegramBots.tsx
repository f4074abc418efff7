import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Site, SiteChannel } from "../api/types";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { ChannelCard } from "./ChannelCard";
import { channelsQuery } from "./queries";

export function TelegramBots({ site, channels }: { site: Site; channels: SiteChannel[] }) {
  const bots = channels.filter((channel) => channel.kind === "telegram");
  const [asking, setAsking] = useState<{ replacing?: string }>();
  return (
    <Section title="Telegram" lead="Visitors write to your bot. Your flow and your team answer them from here.">
      {bots.map((bot) => (
        <ChannelCard
          key={bot.id}
          channel={bot}
          title={`@${bot.username}`}
          actions={
            <Button icon={KeyRound} onClick={() => setAsking({ replacing: bot.username })}>
              Replace token
            </Button>
          }
        >
          <p className="muted">
            Give your visitors this link:{" "}
            <a href={`https://t.me/${bot.username}`} target="_blank" rel="noreferrer">
              https://t.me/{bot.username}
            </a>
          </p>
        </ChannelCard>
      ))}
      <div className="settings-wrap">
        <Button look={bots.length === 0 ? "primary" : undefined} icon={Plus} onClick={() => setAsking({})}>
          {bots.length === 0 ? "Connect a bot" : "Connect another bot"}
        </Button>
      </div>
      {asking && <TokenDialog site={site.key} {...asking} onClose={() => setAsking(undefined)} />}
    </Section>
  );
}

function TokenDialog({ site, replacing, onClose }: { site: string; replacing?: string; onClose: () => void }) {
  async function connect(form: FormData) {
    const params = { path: { key: site } };
    await body(api.POST("/sites/{key}/channels", { params, body: { kind: "telegram", token: text(form, "token") } }));
    await refresh(channelsQuery(site).queryKey);
    onClose();
  }

  return (
    <Dialog title={replacing ? `Replace the token of @${replacing}` : "Connect a Telegram bot"} onClose={onClose}>
      <Form action={connect} submit={replacing ? "Replace token" : "Connect"} onCancel={onClose}>
        <p className="muted">
          In Telegram, send <code>{replacing ? "/token" : "/newbot"}</code> to{" "}
          <a href="https://t.me/BotFather" target="_blank" rel="noreferrer">
            @BotFather
          </a>
          , answer its questions, and paste the token that it gives you.
        </p>
        <TextField
          label="Token"
          name="token"
          placeholder="123456789:AbC…"
          hint="It is stored encrypted and not shown again. Another service that gets this bot's messages by a webhook will stop getting them."
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          required
        />
      </Form>
    </Dialog>
  );
}
