use std::any::TypeId;

use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, Command, CommandFactory};

use super::{Arguments, Context};
use crate::client::Client;
use crate::error::Result;
use crate::record::{Kind, Layer, Origin, Relation, Scope, State, Status};

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri completions bash > okaeri.bash && source okaeri.bash")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut command = Arguments::command();
        let mut script = Vec::new();
        command.build();
        clap_complete::generate(self.shell, &mut with_words(command), "okaeri", &mut script);
        context.out.line(String::from_utf8_lossy(&script).trim_end());
        Ok(())
    }
}

/// okaeri reads its own words leniently, so clap is told them only here.
fn with_words(command: Command) -> Command {
    let sets = [
        (TypeId::of::<Client>(), Client::WORDS),
        (TypeId::of::<Kind>(), Kind::WORDS),
        (TypeId::of::<Layer>(), Layer::WORDS),
        (TypeId::of::<Origin>(), Origin::WORDS),
        (TypeId::of::<Relation>(), Relation::WORDS),
        (TypeId::of::<Scope>(), Scope::WORDS),
        (TypeId::of::<State>(), State::WORDS),
        (TypeId::of::<Status>(), Status::WORDS),
    ];
    let offer =
        |argument: Arg| match sets.iter().find(|(set, _)| argument.get_value_parser().type_id() == *set) {
            Some((_, words)) => argument.value_parser(PossibleValuesParser::new(*words)),
            None => argument,
        };
    command.mut_args(offer).mut_subcommands(with_words)
}
