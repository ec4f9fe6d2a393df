use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid::handshake::{Authority, Member};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Manage a group for secret handshakes: make it, issue credentials, revoke members
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a group's authority in a folder
    New {
        /// The folder. Whoever can read it can trace every member, and pose as any
        dir: PathBuf,
    },
    /// Write a member's single-use credentials to -o FILE, and print its name
    Issue {
        /// The group's folder
        dir: PathBuf,
        /// How many handshakes the credentials are good for
        #[arg(long, value_name = "N")]
        count: u32,
        /// A new member's name, or a known one's to give it more [default: a new member-N]
        #[arg(long, value_name = "NAME")]
        member: Option<String>,
    },
    /// Revoke members, and write the list that the others apply to -o FILE or DIR/revoked
    Revoke {
        /// The group's folder
        dir: PathBuf,
        /// Their names; with none, the list is only written again
        #[arg(value_name = "MEMBER")]
        members: Vec<String>,
    },
    /// Add a revocation list to a member's credentials
    Apply {
        /// The revocation list from `group revoke`
        list: PathBuf,
        /// This member's file
        credentials: PathBuf,
    },
    /// List a group's members, or tell what a member's credentials have left
    Show {
        /// A group's folder, or a member's credentials
        path: PathBuf,
    },
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    match args.action {
        Action::New { dir } => drop(Authority::create(dir)?),
        Action::Issue { dir, count, member } => {
            let file = context.output_file("the credentials")?;
            let name =
                Authority::open(dir)?.issue(&context.engine, member.as_deref(), count, file)?;
            context.record("rows", count);
            writeln!(std::io::stdout(), "{name}")?;
        }
        Action::Revoke { dir, members } => {
            let list = context.args.output.clone().unwrap_or_else(|| dir.join("revoked"));
            Authority::open(dir)?.revoke(&Vec::from_iter(members.iter().map(|m| &m[..])), &list)?;
            context.note(format_args!(
                "each remaining member must now run: hushgrid group apply {} CREDENTIALS",
                list.display()
            ));
        }
        Action::Apply { list, credentials } => {
            let added = Member::open(credentials)?.apply(list)?;
            context.note(format_args!("newly revoked members: {added}"));
        }
        Action::Show { path } => show(&path, context)?,
    }
    Ok(Answer::Yes)
}

fn show(path: &Path, context: &Context) -> Result<()> {
    let (format, mut table) = (context.args.csv_format(), Vec::new());
    if path.is_dir() {
        format.row(&mut table, ["member", "status"]);
        for member in Authority::open(path)?.members()? {
            let status = if member.is_revoked { "revoked" } else { "active" };
            format.row(&mut table, [&member.name, status]);
        }
    } else {
        let supply = Member::open(path)?.supply()?;
        format.row(&mut table, ["member", "issued", "left", "revoked_members"]);
        let row = format.start_row(&mut table).text(&supply.name).number(supply.issued.into());
        row.number(supply.left.into()).number(supply.revoked as u64).end();
    }
    let mut output = context.table_output(false)?;
    output.write_all(&table)?;
    output.commit().map_err(Failure::from)
}
