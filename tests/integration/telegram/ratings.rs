use super::*;

/// Presses the button with this label in `keyboard`, which is a message or an edit of one.
async fn press(telegram: &Telegram, chat: i64, keyboard: &Value, label: &str) {
    let rows = keyboard["reply_markup"]["inline_keyboard"].as_array().unwrap();
    let button = rows.iter().flat_map(|row| row.as_array().unwrap()).find(|button| button["text"] == label).unwrap();
    let only = json!({"message_id": keyboard["message_id"], "reply_markup": {"inline_keyboard": [[button]]}});
    telegram.press(chat, &only, 0);
    telegram.await_confirmed().await;
}

#[tokio::test]
async fn buttons_rate_and_ask_for_a_person_and_a_reply_is_the_comment() {
    let (server, telegram, model) = serve_agent().await;
    let sent = async |number: usize| telegram.await_requests("sendMessage", 1, number).await.remove(number - 1);
    let edited = || telegram.requests("editMessageReplyMarkup", 1).pop().unwrap();
    model.script([Reply::text("Try turning it off.")]);
    telegram.say(2, "/start");
    telegram.say(1, "It hums");
    let answer = sent(1).await;
    press(&telegram, 2, &answer, "This helped").await;
    press(&telegram, 1, &answer, "This did not help").await;
    press(&telegram, 1, &edited(), "Talk to a person").await;
    assert_eq!(sent(2).await["text"], "I have asked a member of our team to take over.");
    let left = edited()["reply_markup"].to_string();
    assert!(left.contains("✓ This did not help") && !left.contains("Talk to a person"), "{left}");

    let thread = thread_of(&server, 1).await;
    reply(&server, &thread, "A new one is on its way.").await;
    server.admin.post(&format!("{thread}/resolve"), json!({})).await;
    let question = sent(4).await;
    assert_eq!(question["text"], "Did we help you?");
    press(&telegram, 1, &question, "Yes").await;
    press(&telegram, 1, &edited(), "Add a comment").await;
    telegram.send(1, json!({"text": "Kind people", "reply_to_message": {"message_id": sent(5).await["message_id"]}}));
    assert_eq!(sent(6).await["text"], "Thank you for your comment.");
    assert_eq!(server.admin.get(&thread).await["status"], "resolved");
    let mut entries = server.admin.items(&format!("{thread}/entries")).await;
    entries.retain(|entry| entry["event"]["type"] == "rated");
    assert_eq!(column(&entries, "/event/helped"), json!([false, true, true]));
    assert_eq!(entries[2]["event"]["comment"], "Kind people");

    model.script([Reply::text("Gladly.")]);
    telegram.send(1, json!({"text": "When?", "reply_to_message": {"message_id": question["message_id"]}}));
    assert_eq!(sent(7).await["text"], "Gladly.", "a reply to anything else is a message");
}
