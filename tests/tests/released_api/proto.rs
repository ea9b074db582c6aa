//! `cake-proto` 0.1.0.

use crate::{AutoTraits, is, send};
use cake_proto::broker::{Address, BrokerError, Delivery, Inbox, Link, Receipt, Sent};
use cake_proto::codec::{CodecError, Message};
use cake_proto::records::{GameRecord, Reason, RecordError};
use cake_proto::{
    BotLimits, Cakes, FirstForfeit, Forfeits, Job, MarginHistogram, NotableGame, Outcome, Played,
    Player, Presence, Regret, Reply, ResourceSample, RollCall, SeatCost, SeatRegret, Side, Tally,
    Ticket, Timed,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

fn broker_topology_items() {
    let _: &str = cake_proto::broker::topology::PRESENCE_EXCHANGE;
    let _: &str = cake_proto::broker::topology::ROLL_CALL_EXCHANGE;
    let _: &str = cake_proto::broker::topology::SET_ASIDE_QUEUE;
    let _: fn(&str) -> String = cake_proto::broker::topology::jobs_queue;
    let _: fn(&str, u64) -> String = cake_proto::broker::topology::results_queue;
}

fn broker_items() {
    let _: fn(u32) -> Duration = cake_proto::broker::reconnect_pause;
}

fn codec_items() {
    let _: u16 = cake_proto::codec::PROTOCOL;
    let _: usize = cake_proto::codec::MAX_MESSAGE_BYTES;
    let _: fn(&Message) -> Result<Vec<u8>, CodecError> = cake_proto::codec::encode;
    let _: fn(&[u8]) -> Result<Message, CodecError> = cake_proto::codec::decode;
}

fn root_items() {
    let _: Duration = cake_proto::PRESENCE_PERIOD;
    let _: usize = cake_proto::FOLDS;
}

fn address_type() {
    let _: fn(&str, Option<&Path>) -> Result<Address, String> = Address::parse;
    implements!(Address: Clone + Display + AutoTraits);
}

fn delivery_type(it: Delivery) {
    let Delivery {
        message,
        reply_to,
        redelivered,
        receipt,
    } = it;
    is::<Result<Message, CodecError>>(&message);
    is::<Option<String>>(&reply_to);
    is::<bool>(&redelivered);
    is::<Receipt>(&receipt);
    implements!(Delivery: AutoTraits);
}

fn inbox_type() {
    implements!(Inbox: AutoTraits);
}

async fn inbox_next(this: &mut Inbox) -> Result<Option<Delivery>, BrokerError> {
    send(Inbox::next(this)).await
}

async fn inbox_expect_next(this: &mut Inbox) -> Result<Delivery, BrokerError> {
    send(Inbox::expect_next(this)).await
}

fn receipt_type() {
    implements!(Receipt: AutoTraits);
}

async fn receipt_acknowledge(this: Receipt) {
    send(Receipt::acknowledge(this)).await
}

async fn receipt_acknowledge_all_so_far(this: Receipt) {
    send(Receipt::acknowledge_all_so_far(this)).await
}

async fn receipt_set_aside(this: Receipt) {
    send(Receipt::set_aside(this)).await
}

fn broker_error_type(it: BrokerError) {
    match it {
        BrokerError::Refused(a) => is::<String>(&a),
        BrokerError::Lost(a) => is::<String>(&a),
    }
    implements!(BrokerError: Clone + Debug + Error + Display + From<lapin::Error> + AutoTraits);
}

fn sent_type(it: Sent) {
    match it {
        Sent::NoQueue(a) => is::<String>(&a),
        Sent::Queued => {}
    }
    implements!(Sent: Debug + PartialEq + Eq + AutoTraits);
}

fn link_type() {
    implements!(Link: Send + Sync + Unpin + Clone);
}

async fn link_connect(address: &Address, name: &str) -> Result<Link, BrokerError> {
    send(Link::connect(address, name)).await
}

async fn link_take_jobs(this: &Link, queue: &str, prefetch: u16) -> Result<Inbox, BrokerError> {
    send(Link::take_jobs(this, queue, prefetch)).await
}

async fn link_take_results(this: &Link, queue: &str, prefetch: u16) -> Result<Inbox, BrokerError> {
    send(Link::take_results(this, queue, prefetch)).await
}

async fn link_take_roll_calls(this: &Link, connection: u64) -> Result<Inbox, BrokerError> {
    send(Link::take_roll_calls(this, connection)).await
}

async fn link_cancel(this: &Link, inbox: &Inbox) -> Result<(), BrokerError> {
    send(Link::cancel(this, inbox)).await
}

async fn link_send(
    this: &Link,
    queue: &str,
    bytes: &[u8],
    reply_to: Option<&str>,
) -> Result<Sent, BrokerError> {
    send(Link::send(this, queue, bytes, reply_to)).await
}

async fn link_broadcast(this: &Link, message: &Message) -> Result<(), BrokerError> {
    send(Link::broadcast(this, message)).await
}

async fn link_close(this: &Link) {
    send(Link::close(this)).await
}

fn message_type(it: Message) {
    match it {
        Message::Job(a) => is::<Box<Job>>(&a),
        Message::Reply(a) => is::<Box<Reply>>(&a),
        Message::Presence(a) => is::<Presence>(&a),
        Message::RollCall(a) => is::<RollCall>(&a),
    }
    implements!(Message: Clone + Debug + PartialEq + Eq + AutoTraits);
}

fn codec_error_type(it: CodecError) {
    match it {
        CodecError::TooLarge(a) => is::<usize>(&a),
        CodecError::Version(a) => is::<u16>(&a),
        CodecError::Damaged(a) => is::<String>(&a),
        CodecError::Foreign => {}
    }
    implements!(CodecError: Debug + PartialEq + Eq + Error + Display + AutoTraits);
}

fn reason_type(it: Reason) {
    match it {
        Reason::Illegal
        | Reason::Nonsense
        | Reason::Crash
        | Reason::Timeout
        | Reason::Flood
        | Reason::Memory
        | Reason::Skipped => {}
    }
    let _: fn(Reason) -> &'static str = Reason::name;
    implements!(Reason: Clone + Copy + Debug + PartialEq + Eq + AutoTraits);
}

fn game_record_type(it: GameRecord) {
    let GameRecord {
        ring,
        slices,
        moves,
        forfeit,
    } = it;
    is::<bool>(&ring);
    is::<usize>(&slices);
    is::<Vec<usize>>(&moves);
    is::<Option<Reason>>(&forfeit);
    let _: fn(&GameRecord) -> Option<(usize, Reason)> = GameRecord::forfeit_by;
    let _: fn(&GameRecord, &mut Vec<u8>) = GameRecord::write;
    implements!(GameRecord: Clone + Debug + PartialEq + Eq + AutoTraits);
}

fn record_error_type(it: RecordError) {
    match it {
        RecordError::UnknownVersion(a) => is::<u8>(&a),
        RecordError::Damaged => {}
    }
    implements!(RecordError: Clone + Copy + Debug + PartialEq + Eq + Error + Display + AutoTraits);
}

fn records_read(records: &[u8]) -> impl Iterator<Item = Result<GameRecord, RecordError>> + '_ {
    cake_proto::records::read(records)
}

fn resource_sample_type(it: ResourceSample) {
    let ResourceSample {
        worker,
        host,
        version,
        threads,
        wall_nanos,
        warm_up_nanos,
        cpu_nanos,
        resident_bytes,
    } = it;
    is::<String>(&worker);
    is::<String>(&host);
    is::<String>(&version);
    is::<u32>(&threads);
    is::<u64>(&wall_nanos);
    is::<u64>(&warm_up_nanos);
    is::<u64>(&cpu_nanos);
    is::<u64>(&resident_bytes);
    implements!(ResourceSample: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn seat_cost_type(it: SeatCost) {
    let SeatCost {
        engines,
        peak_bytes,
        positions,
    } = it;
    is::<BTreeMap<String, Timed>>(&engines);
    is::<u64>(&peak_bytes);
    is::<u64>(&positions);
    let _: fn(&mut SeatCost, &str, Timed) = SeatCost::charge;
    let _: fn(&mut SeatCost, &SeatCost) = SeatCost::merge;
    let _: fn(&SeatCost) -> Option<Timed> = SeatCost::plain;
    implements!(SeatCost: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn timed_type(it: Timed) {
    let Timed { games, cpu_nanos } = it;
    is::<u64>(&games);
    is::<u64>(&cpu_nanos);
    implements!(Timed: Clone + Copy + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn margin_histogram_type() {
    let _: fn(&mut MarginHistogram, &[i64]) = MarginHistogram::add_all;
    let _: fn(&mut MarginHistogram, &MarginHistogram) = MarginHistogram::merge;
    let _: fn(&MarginHistogram) -> u64 = MarginHistogram::bin_width;
    let _: fn(&MarginHistogram) -> Option<(i64, i64)> = MarginHistogram::span;
    implements!(MarginHistogram: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn margin_histogram_bins(this: &MarginHistogram) -> impl Iterator<Item = (i64, u64)> + '_ {
    MarginHistogram::bins(this)
}

fn bot_limits_type(it: BotLimits) {
    let BotLimits {
        move_cpu_millis,
        move_wall_millis,
        move_fuel,
        startup_millis,
        memory_bytes,
    } = it;
    is::<u64>(&move_cpu_millis);
    is::<u64>(&move_wall_millis);
    is::<u64>(&move_fuel);
    is::<u64>(&startup_millis);
    is::<u64>(&memory_bytes);
    implements!(BotLimits: Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn cakes_type(it: Cakes) {
    match it {
        Cakes::Generated { slices, values } => {
            is::<u32>(&slices);
            is::<String>(&values);
        }
        Cakes::Listed(a) => is::<Vec<Vec<i64>>>(&a),
    }
    implements!(Cakes: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn job_type(it: Job) {
    let Job {
        ticket,
        seed,
        shape,
        cakes,
        players,
        mirrored,
        engine,
        regret,
        cost_games,
        alone,
    } = it;
    is::<Ticket>(&ticket);
    is::<u64>(&seed);
    is::<String>(&shape);
    is::<Cakes>(&cakes);
    is::<[Player; 2]>(&players);
    is::<bool>(&mirrored);
    is::<String>(&engine);
    is::<bool>(&regret);
    is::<u64>(&cost_games);
    is::<bool>(&alone);
    implements!(Job: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn player_type(it: Player) {
    match it {
        Player::Builtin(a) => is::<String>(&a),
        Player::Process {
            name,
            hash,
            deterministic,
            limits,
        } => {
            is::<String>(&name);
            is::<String>(&hash);
            is::<bool>(&deterministic);
            is::<BotLimits>(&limits);
        }
        Player::Wasm {
            name,
            hash,
            limits,
            module,
        } => {
            is::<String>(&name);
            is::<String>(&hash);
            is::<BotLimits>(&limits);
            is::<Arc<[u8]>>(&module);
        }
    }
    let _: fn(&Player) -> &str = Player::name;
    let _: fn(&Player) -> Option<&str> = Player::bot_hash;
    let _: fn(&Player) -> bool = Player::is_bot;
    let _: fn(&Player) -> bool = Player::is_reproducible;
    implements!(Player: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn ticket_type(it: Ticket) {
    let Ticket {
        run,
        plan,
        batch,
        cell,
        games,
    } = it;
    is::<String>(&run);
    is::<u64>(&plan);
    is::<u64>(&batch);
    is::<u32>(&cell);
    is::<Range<u64>>(&games);
    implements!(Ticket: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn presence_type(it: Presence) {
    let Presence {
        worker,
        version,
        protocol,
        threads,
        queue,
        engines,
        bots,
        held,
        leaving,
    } = it;
    is::<String>(&worker);
    is::<String>(&version);
    is::<u16>(&protocol);
    is::<u32>(&threads);
    is::<String>(&queue);
    is::<Vec<String>>(&engines);
    is::<Vec<String>>(&bots);
    is::<Vec<u64>>(&held);
    is::<bool>(&leaving);
    implements!(Presence: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn roll_call_type(it: RollCall) {
    let RollCall {
        run,
        version,
        protocol,
    } = it;
    is::<String>(&run);
    is::<String>(&version);
    is::<u16>(&protocol);
    implements!(RollCall: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn outcome_type(it: Outcome) {
    match it {
        Outcome::Played(a) => is::<Played>(&a),
        Outcome::Failed(a) => is::<String>(&a),
        Outcome::Started | Outcome::Returned | Outcome::Orphaned => {}
    }
    implements!(Outcome: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn played_type(it: Played) {
    let Played { sides, pentanomial } = it;
    is::<Vec<Side>>(&sides);
    is::<[u64; 5]>(&pentanomial);
    let _: fn(&Played) -> u64 = Played::games;
    implements!(Played: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn reply_type(it: Reply) {
    let Reply {
        ticket,
        sample,
        outcome,
    } = it;
    is::<Ticket>(&ticket);
    is::<ResourceSample>(&sample);
    is::<Outcome>(&outcome);
    implements!(Reply: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn side_type(it: Side) {
    let Side {
        tally,
        seats,
        engine,
        play_nanos,
        records,
    } = it;
    is::<Tally>(&tally);
    is::<[SeatCost; 2]>(&seats);
    is::<String>(&engine);
    is::<u64>(&play_nanos);
    is::<Vec<u8>>(&records);
    implements!(Side: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn first_forfeit_type(it: FirstForfeit) {
    let FirstForfeit {
        game,
        reason,
        detail,
        stderr_tail,
    } = it;
    is::<u64>(&game);
    is::<String>(&reason);
    is::<String>(&detail);
    is::<String>(&stderr_tail);
    implements!(FirstForfeit: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn forfeits_type(it: Forfeits) {
    let Forfeits { by_reason, first } = it;
    is::<BTreeMap<String, u64>>(&by_reason);
    is::<Option<FirstForfeit>>(&first);
    let _: fn(&Forfeits) -> u64 = Forfeits::count;
    let _: fn(&mut Forfeits, &Forfeits) = Forfeits::merge;
    implements!(Forfeits: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn notable_game_type(it: NotableGame) {
    let NotableGame { game, points } = it;
    is::<u64>(&game);
    is::<i64>(&points);
    let _: fn(Option<NotableGame>, Option<NotableGame>) -> Option<NotableGame> = NotableGame::lower;
    let _: fn(Option<NotableGame>, Option<NotableGame>) -> Option<NotableGame> =
        NotableGame::higher;
    implements!(NotableGame: Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn regret_type(it: Regret) {
    let Regret {
        games,
        seats,
        worst,
    } = it;
    is::<u64>(&games);
    is::<[SeatRegret; 2]>(&seats);
    is::<Option<NotableGame>>(&worst);
    let _: fn(&mut Regret, &Regret) = Regret::merge;
    implements!(Regret: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn seat_regret_type(it: SeatRegret) {
    let SeatRegret {
        lost,
        lost_in_opening,
        moves,
        optimal_moves,
    } = it;
    is::<u128>(&lost);
    is::<u128>(&lost_in_opening);
    is::<u128>(&moves);
    is::<u128>(&optimal_moves);
    implements!(SeatRegret: Clone + Copy + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}

fn tally_type(it: Tally) {
    let Tally {
        games,
        wins,
        draws,
        losses,
        checksum,
        margin_sum,
        margins,
        lowest,
        fold_games,
        fold_half_points,
        forfeits,
        regret,
    } = it;
    is::<u64>(&games);
    is::<u64>(&wins);
    is::<u64>(&draws);
    is::<u64>(&losses);
    is::<u64>(&checksum);
    is::<i128>(&margin_sum);
    is::<MarginHistogram>(&margins);
    is::<Option<NotableGame>>(&lowest);
    is::<[u64; 32]>(&fold_games);
    is::<[u64; 32]>(&fold_half_points);
    is::<[Forfeits; 2]>(&forfeits);
    is::<Option<Regret>>(&regret);
    let _: fn(&mut Tally, u64, [i64; 2]) = Tally::add_game;
    let _: fn(&mut Tally, u64, &[[i64; 2]]) = Tally::add_games;
    let _: fn(&mut Tally, usize, FirstForfeit) = Tally::add_forfeit;
    let _: fn(&mut Tally, &Tally) = Tally::merge;
    let _: fn(&Tally) -> u64 = Tally::finished_games;
    let _: fn(&Tally, Range<u64>) -> bool = Tally::fits;
    implements!(Tally: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + AutoTraits);
}
