//! Plays random orders of what two people can do in two browsers, and holds the server to the rule of
//! `docs/identity.md`, which [`World`] restates.

use std::collections::{BTreeSet, HashMap};

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{greeting_flow, messages, user};
use crate::support::{smtp::Smtp, *};

const SEEDS: u64 = 10;
const STEPS: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Name {
    Nobody,
    Refused(char),
    User(char),
}

/// The number is a browser's, until it is reset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Browser(usize),
    Claimant(usize, char),
    User(char),
}

#[derive(Default)]
struct Thread {
    words: BTreeSet<String>,
    address: Option<String>,
    /// Every conversation in which those words were written, and in which a member may therefore reply.
    conversations: Vec<String>,
}

#[derive(Default)]
struct Browser {
    number: usize,
    token: Value,
    tabs: [Option<(Name, Page)>; 2],
}

struct World<'a> {
    server: &'a Server,
    seed: u64,
    browsers: [Browser; 2],
    threads: HashMap<Owner, Thread>,
    story: Vec<String>,
}

impl World<'_> {
    fn owner(&self, browser: usize, name: Name) -> Owner {
        let number = self.browsers[browser].number;
        match name {
            Name::Nobody => Owner::Browser(number),
            Name::Refused(who) => Owner::Claimant(number, who),
            Name::User(who) => Owner::User(who),
        }
    }

    fn hand_over(&mut self, from: Owner, to: Owner) {
        let Some(brought) = self.threads.remove(&from) else { return };
        let own = self.threads.entry(to).or_default();
        own.words.extend(brought.words);
        own.conversations.extend(brought.conversations);
        if matches!(from, Owner::Claimant(..)) {
            own.address = own.address.take().or(brought.address);
        }
    }

    /// Connects as the widget does, and checks that the page is shown its owner's thread, whole, and nothing else.
    async fn load(&mut self, browser: usize, tab: usize, name: Name, resumes: bool) {
        self.story.push(format!("browser {browser}, tab {tab} connects as {name:?}, resuming: {resumes}"));
        let owner = self.owner(browser, name);
        let mut hello = json!({"token": self.browsers[browser].token, "resumes": resumes});
        if let Name::User(who) | Name::Refused(who) = name {
            hello["claim"] = who.to_string().into();
            let is_verified = name == Name::User(who);
            hello["user_token"] = is_verified.then(|| user(self.server, &format!("{who}{}", self.seed))).into();
            let aliases = is_verified.then_some(Name::Refused(who)).into_iter().chain([Name::Nobody]);
            for alias in aliases.filter(|_| !resumes) {
                self.hand_over(self.owner(browser, alias), owner);
            }
        }
        let mut page = Page::open(self.server, hello).await;
        let thread = self.threads.entry(owner).or_default();
        let seen: Vec<_> = messages(&mut page).await.into_iter().filter(|text| text.starts_with("line")).collect();
        let story = format!("seed {}: {:#?}", self.seed, self.story);
        assert_eq!(
            (BTreeSet::from_iter(seen.clone()), seen.len()),
            (thread.words.clone(), thread.words.len()),
            "{story}"
        );
        if !page.conversation.is_empty() {
            let given = self.server.admin.get(&page.path("/reply-address")).await;
            assert_eq!(given["address"].as_str(), thread.address.as_deref(), "{story}");
        }
        self.browsers[browser].token = page.hello["token"].clone();
        self.browsers[browser].tabs[tab] = Some((name, page));
    }

    async fn step(&mut self, dice: &mut StdRng, number: usize) {
        let (browser, tab, who) =
            (dice.random_range(0..2), dice.random_range(0..2), ['a', 'b'][dice.random_range(0..2)]);
        let name = [Name::Nobody, Name::Nobody, Name::Refused(who), Name::User(who)][dice.random_range(0..4)];
        let action = dice.random_range(0..12);
        let Browser { tabs, token, .. } = &self.browsers[browser];
        match &tabs[tab] {
            Some((_, page)) if action >= 3 && page.hello["token"] == *token => {}
            // Its token was replaced.
            Some((same, _)) if action >= 3 => self.load(browser, tab, *same, true).await,
            _ => self.load(browser, tab, name, false).await,
        }
        let (name, mut page) = self.browsers[browser].tabs[tab].take().unwrap();
        let thread = self.threads.entry(self.owner(browser, name)).or_default();
        let (line, address) = (format!("line {number}"), format!("address{number}@example.com"));
        let deed = match action {
            3 | 4 => {
                page.send(json!({"type": "open"})).await;
                "opens the chat".into()
            }
            5 => {
                page.send(json!({"type": "event", "client_id": line, "name": "seen", "data": "{}"})).await;
                "sends an event".into()
            }
            6..=8 => {
                page.say(&line).await;
                thread.words.insert(line.clone());
                thread.conversations.push(page.conversation.clone());
                format!("writes {line}")
            }
            9 if !thread.words.is_empty() => {
                page.send(json!({"type": "email", "address": address, "language": "en", "origin": ORIGIN})).await;
                format!("leaves {}", thread.address.insert(address))
            }
            10 if !thread.words.is_empty() => {
                let conversation = &thread.conversations[dice.random_range(0..thread.conversations.len())];
                self.server.admin.post(&format!("/conversations/{conversation}/messages"), json!({"text": line})).await;
                page.expect_entry("the reply", |entry| entry["text"] == line).await;
                thread.words.insert(line.clone());
                format!("is answered {line}")
            }
            11 if dice.random_bool(0.5) => {
                page.send(json!({"type": "reset"})).await;
                page.expect_close().await;
                self.browsers[browser] = Browser { number: 2 + number, ..Browser::default() };
                return self.story.push(format!("browser {browser} is reset"));
            }
            _ => "waits".into(),
        };
        page.round_trip().await;
        self.story.push(format!("browser {browser}, tab {tab} {deed}"));
        self.browsers[browser].tabs[tab] = Some((name, page));
    }
}

#[tokio::test]
async fn in_any_order_of_signing_in_and_out_everyone_has_their_own_thread_and_no_other() {
    let smtp = Smtp::start().await;
    let flags = ["--smtp-url", &smtp.url, "--mail-from", "chat@example.com", "--new-visitors-per-minute", "10000"];
    let server = Server::start_with(&flags).await;
    server.publish(greeting_flow()).await;
    for seed in 0..SEEDS {
        let browsers = [0, 1].map(|number| Browser { number, ..Browser::default() });
        let mut world = World { server: &server, seed, browsers, threads: HashMap::new(), story: Vec::new() };
        let mut dice = StdRng::seed_from_u64(seed);
        for number in 0..STEPS {
            world.step(&mut dice, number).await;
        }
        for (browser, who) in [(0, 'a'), (1, 'b'), (0, 'b'), (1, 'a')] {
            world.load(browser, 0, Name::User(who), false).await;
        }
    }
    let open = column(&server.admin.items("/conversations?status=open").await, "/visitor/id");
    let owners: Vec<_> = open.as_array().unwrap().iter().map(text).collect();
    assert_eq!(BTreeSet::from_iter(&owners).len(), owners.len(), "someone has two open threads");
    assert!(server.place().select("SELECT id FROM conversations WHERE merged = 1").len() >= 10, "too few merges");
}
