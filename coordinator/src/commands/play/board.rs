//! What is left of the cake, for a person who is to move.

use cake_game::{Position, Rules};
use cake_report::document::WIDTH;

const SHOWN_AT_EACH_END: usize = 100;

/// The slices' numbers over their values, from the left end to the right. Legal slices are in brackets.
pub fn draw(position: &Position, totals: [i64; 2]) -> String {
    let cake = position.cake();
    let remaining = position.remaining();
    let yours = totals[position.turn().index()];
    let theirs = totals[position.turn().other().index()];
    let column = |offset: usize| {
        let slice = (position.left() + offset) % cake.len();
        let [open, close] = if position.is_legal(slice) {
            ['[', ']']
        } else {
            [' '; 2]
        };
        [slice as i64, cake[slice]].map(|number| format!("{open}{number}{close}"))
    };
    let left = remaining.min(SHOWN_AT_EACH_END);
    let right = (remaining - left).max(left);
    let gap = (left < right).then(|| ["...", "..."].map(str::to_owned));
    let columns = (0..left)
        .map(column)
        .chain(gap)
        .chain((right..remaining).map(column));

    let heads = || ["slice ", "value "].map(str::to_owned);
    let mut blocks = vec![heads()];
    for cells in columns {
        let width = cells[0].len().max(cells[1].len());
        if blocks[blocks.len() - 1][0].len() + width > WIDTH {
            blocks.push(heads());
        }
        for (line, cell) in blocks.last_mut().into_iter().flatten().zip(cells) {
            *line += &format!("{cell:>width$}");
        }
    }
    let blocks: Vec<String> = (blocks.iter())
        .map(|[slices, values]| format!("{}\n{}", slices.trim_end(), values.trim_end()))
        .collect();
    let standing = match position.turn().sign() * position.margin() {
        _ if Rules::from(position.rules()).is_standard() => String::new(),
        0 => ", so you are level".to_owned(),
        lead @ 1.. => format!(", so you lead by {lead}"),
        lead => format!(", so you trail by {}", -lead),
    };
    format!(
        "\nYou have {yours}, your opponent {theirs}{standing}. You may take a slice in [brackets].\n{}",
        blocks.join("\n\n")
    )
}
