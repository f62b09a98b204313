#!/usr/bin/env bash
# How the files here were written. They are frozen: run this only in a new folder, as CONTRIBUTING.md describes.
set -euo pipefail
cd "$(dirname "$0")"
mkdir parquet arrow shards

types() { csv2pq inputs/types.jsonl --schema inputs/types.schema -o "parquet/$1.parquet" "${@:2}"; }
types default
types size --optimize size
types v2-pages --page-version 2 --page-rows 2 --row-group-rows 3
types bloom --bloom id,text,uuid
types encodings --column-encoding flag=rle --column-encoding id=delta_binary_packed \
  --column-encoding f64=byte_stream_split --column-encoding text=delta_byte_array \
  --column-encoding bytes=delta_length_byte_array --column-encoding i32=dictionary --column-encoding u64=plain
for codec in none zstd gzip brotli lz4; do types "$codec" --compression "$codec"; done

pq2arrow parquet/default.parquet -o arrow/default.arrow
pq2arrow parquet/default.parquet -o arrow/default.arrows
pq2arrow parquet/v2-pages.parquet -o arrow/lz4.arrow --compression lz4
pq2arrow parquet/v2-pages.parquet -o arrow/zstd.arrows --compression zstd
pq2arrow parquet/v2-pages.parquet -o arrow/dictionaries.arrow --strings dictionary
pq2arrow parquet/v2-pages.parquet -o arrow/dictionaries.arrows --strings dictionary
pq2arrow parquet/default.parquet -o arrow/views.arrow --strings view

csv2pq inputs/types.jsonl --schema inputs/types.schema --print-schema >types.schema

orders=(inputs/orders-a.csv inputs/orders-b.csv)
csv2pq "${orders[@]}" -o partitioned --partition-by city
csv2pq "${orders[@]}" -o bucketed --bucket-by id --buckets 3

# Version 0 has four rows and versions 1 to 8 add one each. 9 overwrites, and 10 has a checkpoint.
csv2pq "${orders[@]}" -o delta --delta --partition-by city --where 'id <= 4'
for id in {5..12}; do csv2pq "${orders[@]}" -o delta --mode append --where "id = $id"; done
csv2pq "${orders[@]}" -o delta --mode overwrite --where 'id <= 4'
csv2pq "${orders[@]}" -o delta --mode append --where 'id BETWEEN 5 AND 8' --app-id load --app-version 1
csv2pq "${orders[@]}" -o delta --mode append --where 'id > 8'

# Two jobs whose shards are written but not yet published.
for shard in 1 2; do csv2pq "${orders[@]}" --shard "$shard/2" --print-findings; done >shards/findings
for shard in 1 2; do
  job=("${orders[@]}" --shard "$shard/2" --findings shards/findings --job-id frozen)
  csv2pq "${job[@]}" -o shards/dataset --report "shards/dataset-$shard.json"
  csv2pq "${job[@]}" -o shards/delta --delta --report "shards/delta-$shard.json"
done

# A table whose rows have been changed. Version 0 has half the orders at a wrong price, and one order too many.
csv2pq "${orders[@]}" -o changed --delta --partition-by city --where 'id <= 6' --set 'price=0::double'
csv2pq "${orders[@]}" -o changed --mode append --where 'id = 101' --set 'id=id + 100'
csv2pq "${orders[@]}" -o changed --mode upsert --key id
pqtool delete changed --where 'id > 100'

mkdir variant geometry encrypted
csv2pq inputs/payloads.jsonl --type v=variant -o variant/shredded.parquet
csv2pq inputs/payloads.jsonl --type v=variant -o variant/table --delta
pq2arrow variant/shredded.parquet -o variant/struct.arrow
pq2arrow variant/shredded.parquet -o variant/extension.arrow --variant-extension

csv2pq inputs/places.csv --type g=geometry -o geometry/geoparquet.parquet
csv2pq inputs/places.csv --type 'g=geometry(srid:7)' -o geometry/native.parquet
pq2arrow geometry/geoparquet.parquet -o geometry/geoarrow.arrow

encrypted() { csv2pq "${orders[@]}" --keys inputs/keys.txt --encrypt main -o "encrypted/$1" "${@:2}"; }
encrypted gcm.parquet --bloom id --page-rows 2
encrypted ctr.parquet --cipher gcm-ctr --page-version 2
encrypted plain-footer.parquet --encrypt-column price=prices --plain-footer
encrypted prefix.parquet --aad-prefix orders
encrypted table --delta
