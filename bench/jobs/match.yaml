description: Keys for finding duplicates. It spends its time on expressions, and writes little.
steps:
  - read: orders.csv
    columns: {order_id: bigint, clerk: string, note: string}
  - compute:
      letters: REG_REPLACE(UPPER(clerk || note), '[^A-Z]+', '')
      digits: REG_REPLACE(note, '(\D)\1*', '-')
      sound: METAPHONE(clerk || note)
  - compute:
      digest: MD5(MD5(letters) || MD5(digits) || MD5(sound))
  - filter: SUBSTR(digest, 1, 1) = '0'
  - select: [order_id, digest]
  - write: match.out
