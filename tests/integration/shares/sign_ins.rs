use futures_util::future::join_all;

use super::*;

fn browser_at(server: &Server, address: &str) -> Api {
    Api::anonymous(&server.url).with_header("x-pagehand-console", "1").with_header("x-forwarded-for", address)
}

async fn sign_in(browser: &Api, email: &str, password: &str) -> reqwest::Response {
    browser.request("POST", "/session").json(&json!({"email": email, "password": password})).send().await.unwrap()
}

/// Sends them all at once, and returns how many were tried.
async fn guess(attempts: impl Iterator<Item = (Api, String)>) -> usize {
    let attempt = async |(browser, email): (Api, String)| sign_in(&browser, &email, "a guess").await.status();
    let statuses = join_all(attempts.map(attempt)).await;
    assert!(statuses.iter().all(|status| *status == 401 || *status == 429), "{statuses:?}");
    statuses.iter().filter(|status| **status == 401).count()
}

#[tokio::test]
async fn one_address_guesses_slowly_and_the_owner_signs_in_elsewhere_as_often_as_they_like() {
    let server = Server::start_with(BEHIND_PROXY).await;
    let guesser = browser_at(&server, GREEDY);
    assert_eq!(guess((0..40).map(|_| (guesser.clone(), ADMIN_EMAIL.into()))).await, 5);
    assert_eq!(sign_in(&guesser, ADMIN_EMAIL, PASSWORD).await.status(), 429);
    for _ in 0..12 {
        assert_eq!(sign_in(&browser_at(&server, ELSEWHERE), ADMIN_EMAIL, PASSWORD).await.status(), 200);
    }
    assert!(guess((0..80).map(|number| (guesser.clone(), format!("{number}@example.com")))).await < 60);
}

#[tokio::test]
async fn many_addresses_guess_slowly_and_the_owners_browser_still_signs_in() {
    let server = Server::start_with(BEHIND_PROXY).await;
    server.member("Ann", &[]).await;
    let browser = browser_at(&server, ELSEWHERE);
    let mark_of = async |email| {
        let response = sign_in(&browser, email, PASSWORD).await;
        let mark = response.headers().get_all("set-cookie").iter().next_back().unwrap().to_str().unwrap();
        assert!(mark.starts_with("pagehand_browser=") && mark.contains("HttpOnly"), "{mark}");
        mark.split(';').next().unwrap().to_owned()
    };
    let (owners, anns) = (mark_of(ADMIN_EMAIL).await, mark_of("ann@example.com").await);

    // Neither another account's mark nor a made-up one buys a guess.
    let guesser = |number: usize| {
        let mark =
            if number.is_multiple_of(2) { anns.clone() } else { owners.replace("phb_", &format!("phb_{number}")) };
        (browser_at(&server, &format!("192.0.2.{number}")).with_header("cookie", &mark), ADMIN_EMAIL.to_owned())
    };
    assert!((10..=12).contains(&guess((0..60).map(guesser)).await));
    let owner = browser.with_header("cookie", &owners);
    assert_eq!(owner.send("GET", "/session", Value::Null).await.0, 401);
    for _ in 0..3 {
        assert_eq!(sign_in(&owner, ADMIN_EMAIL, PASSWORD).await.status(), 200);
    }
    assert!((10..=12).contains(&guess((0..30).map(|_| (owner.clone(), ADMIN_EMAIL.to_owned()))).await));
}
