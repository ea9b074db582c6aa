//! Writes small workbooks for tests.

use std::io::{Cursor, Write};

fn zipped(files: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        zip.start_file(name.as_str(), options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each sheet is its state, such as `visible`, and the XML of its rows. Style 1 is a date.
pub fn xlsx_of_sheets(sheets: &[(&str, &str)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{TYPES}/{kind}" Target="{target}"/>"#)
    };
    let mut files = Vec::new();
    let mut listed = String::new();
    let mut links = String::new();
    for (number, (state, rows)) in (1..).zip(sheets) {
        let path = format!("worksheets/sheet{number}.xml");
        listed += &format!(r#"<sheet name="S{number}" state="{state}" r:id="r{number}"/>"#);
        links += &link(&format!("r{number}"), "worksheet", &path);
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        files.push((format!("xl/{path}"), sheet));
    }
    let root = link("r0", "officeDocument", "xl/workbook.xml");
    let styles = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>"#;
    for (name, tag, inside) in [
        ("_rels/.rels", "Relationships", root),
        ("xl/_rels/workbook.xml.rels", "Relationships", links),
        ("xl/styles.xml", "styleSheet", styles.to_owned()),
        (
            "xl/workbook.xml",
            "workbook",
            format!("<sheets>{listed}</sheets>"),
        ),
    ] {
        let text = format!(r#"<{tag} xmlns:r="{TYPES}">{inside}</{tag}>"#);
        files.push((name.to_owned(), text));
    }
    zipped(&files)
}

/// `rows` is the XML of the rows of its one sheet.
pub fn ods_of_rows(rows: &str) -> Vec<u8> {
    let content = format!(r#"<table:table table:name="S1">{rows}</table:table>"#);
    let files = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ];
    zipped(&files.map(|(name, text)| (name.to_owned(), text.to_owned())))
}

fn xml_rows(table: &[Vec<String>], row_tag: &str, cell: fn(&str) -> String) -> String {
    let row = |cells: &Vec<String>| {
        let cells: String = cells.iter().map(|text| cell(text)).collect();
        format!("<{row_tag}>{cells}</{row_tag}>")
    };
    table.iter().map(row).collect()
}

pub fn xlsx(table: &[Vec<String>]) -> Vec<u8> {
    let rows = xml_rows(table, "row", |text| match text.parse::<i64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    });
    xlsx_of_sheets(&[("visible", &rows)])
}

pub fn ods(table: &[Vec<String>]) -> Vec<u8> {
    ods_of_rows(&xml_rows(table, "table:table-row", |text| {
        match text.parse::<i64>() {
            Ok(_) => format!(r#"<table:table-cell office:value="{text}"/>"#),
            Err(_) => format!(r#"<table:table-cell office:string-value="{text}"/>"#),
        }
    }))
}
