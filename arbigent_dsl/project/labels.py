"""What selects a scenario: its tags and its platforms."""

from arbigent_dsl.language.tree import Platform
from arbigent_dsl.source.values import Record


def read_tags(record: Record, key: str = "tags") -> tuple[str, ...]:
    if key not in record:
        return ()
    # Commas part tags, as they do in --tags, which could not name a tag that holds one.
    written = (tag["name"] if isinstance(tag, Record) else tag for tag, _ in record.each(key))
    return tuple(dict.fromkeys(tag.strip() for text in written for tag in text.split(",") if tag.strip()))


def read_platforms(record: Record) -> tuple[Platform, ...]:
    return tuple(dict.fromkeys(platform for platform, _ in record.each("os"))) if "os" in record else ()
