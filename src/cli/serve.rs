use crate::{
    accounts::{credentials, members},
    app::config::Config,
    db::{DatabaseUrl, Lock, Tx},
    error::Result,
    server::Server,
};

pub async fn run(config: Config, database: &DatabaseUrl) -> Result<()> {
    let server = Server::bind(config, database).await?;
    let setup_link = |tx: &Tx| (!members::any_admin(tx)?).then(|| credentials::create_link(tx, None)).transpose();
    let setup_link = server.app.db.write(Lock::Team, setup_link).await?;
    println!("Pagehand is listening on http://{}", server.address);
    if let Some(secret) = setup_link {
        println!("There is no admin yet. Create one within an hour at {}/setup#{secret}", server.app.public_url);
        println!("or with: pagehand member add EMAIL --role admin --password-stdin");
    }
    server.run().await
}
