fn main() {
    okaeri::hook::run(okaeri::hook::rule::HOOK);
}
