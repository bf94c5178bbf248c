//! The modules that the tests and the benches look into. They are private in every other build, so
//! that the compiler finds the code which nothing uses.

macro_rules! opened {
    ($($name:ident),+) => {
        $(pub mod $name {
            pub use crate::$name::*;
        })+
    };
}

opened!(
    client,
    config,
    conversation,
    environment,
    error,
    exchange,
    files,
    guard,
    home,
    memory,
    network,
    project,
    record,
    render,
    semantic,
    sessions,
    store,
    team,
    text,
    trigger,
    vector,
    wiring
);
