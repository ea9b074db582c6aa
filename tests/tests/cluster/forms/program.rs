fn list(line: &str, key: &str) -> Vec<i64> {
    let (_, rest) = line.split_once(&format!("\"{key}\":[")).unwrap();
    let (numbers, _) = rest.split_once(']').unwrap();
    numbers.split(',').map(|it| it.parse().unwrap()).collect()
}

fn main() {
    println!("ready");
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let cake = list(&line, "cake");
        let legal = list(&line, "legal").into_iter();
        println!(
            "{}",
            legal.min_by_key(|&index| -cake[index as usize]).unwrap()
        );
    }
}
