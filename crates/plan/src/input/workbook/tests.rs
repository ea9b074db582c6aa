use super::samples::{ods, ods_of_rows, xlsx, xlsx_of_sheets};
use super::*;

const FILLED: &str = "<row><c><v>7</v></c></row>";

fn one_sheet(rows: &str) -> Vec<u8> {
    xlsx_of_sheets(&[("visible", rows)])
}

fn repeated(rows: u64, columns: u64, cell: &str) -> String {
    format!(
        r#"<table:table-row table:number-rows-repeated="{rows}"><table:table-cell table:number-columns-repeated="{columns}" {cell}/></table:table-row>"#
    )
}

#[test]
fn cells_keep_their_rows_and_columns() {
    let table = [vec![], vec!["", "a;\nb", "501"], vec![], vec!["-3"]];
    let table = table.map(|row| Vec::from_iter(row.into_iter().map(str::to_owned)));
    for bytes in [xlsx(&table), ods(&table)] {
        assert_eq!(to_csv(&bytes).unwrap(), "\n;\"a; b\";501\n\n-3");
    }
}

#[test]
fn values_are_read_as_a_spreadsheet_shows_them() {
    let row = r#"<row><c><f>0.1*30</f><v>3.0000000000000004</v></c><c><f>0</f><v>0</v></c><c s="1"><v>45322</v></c><c t="e"><v>#REF!</v></c><c><v>1.5</v></c></row>"#;
    assert_eq!(to_csv(&one_sheet(row)).unwrap(), "3;0;2024-01-31;#REF!;1.5");
    // LibreOffice ends a formatted sheet with a million empty rows.
    let rows = repeated(2, 3, r#"office:value="7""#) + &repeated(1_048_000, 1024, "");
    assert_eq!(to_csv(&ods_of_rows(&rows)).unwrap(), "7;7;7\n7;7;7");
}

#[test]
fn only_one_visible_sheet_may_be_filled() {
    let sheets = [("visible", ""), ("hidden", FILLED), ("visible", FILLED)];
    assert_eq!(to_csv(&xlsx_of_sheets(&sheets)).unwrap(), "7");
    let error = to_csv(&xlsx_of_sheets(&[("visible", FILLED); 2])).unwrap_err();
    assert!(error.to_string().contains("`S1` and `S2`"), "{error}");
}

#[test]
fn a_formula_that_was_never_calculated_is_refused() {
    for bytes in [
        one_sheet(&format!("{FILLED}<row><c><f>A1</f><v></v></c></row>")),
        one_sheet(&format!("{FILLED}<row><c><f>A1</f><v>0</v></c></row>")),
        ods_of_rows(&(repeated(1, 1, "") + &repeated(1, 1, r#"table:formula="=1""#))),
    ] {
        let error = to_csv(&bytes).unwrap_err();
        assert!(error.to_string().contains("cell A2"), "{error}");
    }
}

#[test]
fn a_small_file_that_would_grow_huge_is_refused() {
    let long_text = format!(r#"office:string-value="{}""#, "x".repeat(100_000));
    let far_cells = (1..5000).map(|row| format!(r#"<c r="XFD{row}"><v>1</v></c>"#));
    for bytes in [
        ods_of_rows(&repeated(1_000_000, 16_000, r#"office:value="7""#)),
        ods_of_rows(&repeated(1, 16_000, &long_text)),
        one_sheet(&" ".repeat(LIMIT_BYTES)),
        one_sheet(&far_cells.collect::<String>()),
        xlsx_of_sheets(&[("visible", ""); MOST_SHEETS + 1]),
    ] {
        assert!(matches!(to_csv(&bytes), Err(WorkbookError::TooLarge)));
    }
}

#[test]
fn a_damaged_workbook_is_refused() {
    let whole = one_sheet(FILLED);
    for bytes in [
        &whole[..whole.len() / 2],
        &one_sheet(r#"<row r="99999999999999999999"><c r="A0"/></row>"#),
        &one_sheet(r#"<row><c r="ZZZZZZZZZZZZZZZ1"><v>1</v></c></row>"#),
        &ods_of_rows("<table:table-row><other/></table:table-row>"),
    ] {
        assert!(matches!(to_csv(bytes), Err(WorkbookError::Damaged(_))));
    }
}
