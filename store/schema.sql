create table state (id text primary key, value) without rowid;

create table sports (
    id text primary key,
    name text not null,
    under text references sports,
    renamed_to text references sports,
    aliases json text not null default '[]',
    iptc integer,
    words json text not null default '[]'
);

create table sources (
    id integer primary key,
    url text not null unique,
    title text not null default '',
    kind text,
    sport text references sports,
    publisher text,
    means json text not null default '{}',
    include json text not null default '[]',
    exclude json text not null default '[]',
    paused boolean not null default 0,
    removed boolean not null default 0,
    endpoints json text not null default '{}',
    led_to text,
    validators json text not null default '{}',
    polls integer not null default 0,
    polled real,
    due real not null default 0,
    outcome text not null default '',
    failures integer not null default 0,
    empty_polls integer not null default 0,
    bodiless integer not null default 0,
    newest real,
    last_new real,
    cadence real,
    gap_at real
);

create table host_pauses (host text primary key, since real not null, until real not null) without rowid;
create table robots (origin text primary key, fetched real not null, long_delay real not null, text text not null);

-- Texts are in a table of their own, so that a listing reads only small rows.
create table articles (
    id integer primary key autoincrement,
    key text not null unique,
    url text,
    title text not null,
    excerpt text not null,
    published real not null,
    utc_offset integer not null,
    estimated boolean not null,
    first_seen real not null,
    publisher text,
    authors json text not null,
    language text,
    image text,
    tags json text not null,
    kind text not null,
    story integer not null default 0,
    imported_id text,
    label text,
    label_from text,
    labelled real,
    predicted text,
    confidence real not null default 0,
    unsure boolean not null default 1,
    sorter text not null default '',
    first_predicted text,
    sport text generated always as (coalesce(label, iif(unsure, null, predicted))) stored
);
create index articles_by_time on articles (published, id, sport, story);
create index articles_by_sport on articles (sport, published, id, story);
create index articles_by_publisher on articles (publisher, published, id, sport);
create index articles_by_story on articles (story);
create index articles_by_sorter on articles (sorter);
create index articles_by_label on articles (label, published) where label is not null;
create index articles_live_score on articles (first_seen) where first_predicted is not null and label is not null;
create index articles_disputed on articles (published) where label_from = 'section' and predicted != label;

create table texts (id integer primary key references articles on delete cascade, text text not null);

create virtual table search using fts5 (title, text, tags, content = '', tokenize = 'unicode61 remove_diacritics 2');
insert into search (search, rank) values ('hashsize', 8388608), ('automerge', 8), ('pgsz', 16000);

create table sketches (id integer primary key references articles on delete cascade, sketch blob not null);
create table sketch_keys (key integer, article integer, primary key (key, article)) without rowid;

-- What each origin says of an article. `source` is 0 unless a source listed it.
create table evidence (
    article integer not null references articles on delete cascade,
    origin text not null,
    source integer not null,
    named json text not null,
    vouched boolean not null,
    primary key (article, origin, source)
) without rowid;
create index evidence_by_source on evidence (source) where source != 0;

create table links (
    id integer primary key,
    key text not null unique,
    url text not null,
    source integer not null references sources,
    found_on text not null,
    first_seen real not null,
    published real,
    state text not null,
    reason text not null,
    attempts integer not null default 0,
    due real not null default 0,
    article integer references articles on delete set null
);
create index links_waiting on links (source, published) where state = 'waiting';
create index links_by_article on links (article) where article is not null;

-- Each source that listed a link, kept because the article may arrive later.
create table sightings (
    link integer not null references links on delete cascade,
    source integer not null references sources,
    guid text,
    title text not null,
    named json text not null,
    vouched boolean not null,
    primary key (link, source)
) without rowid;
create index sightings_by_guid on sightings (source, guid) where guid is not null;

create table models (
    id integer primary key autoincrement,
    trained real not null,
    name text not null,
    labels integer not null,
    f1 real not null,
    promoted boolean not null,
    verdict text not null,
    report json text not null
);

-- The held-out answers behind each confusion matrix.
create table trials (
    model integer not null references models on delete cascade,
    name text not null,
    truth text not null,
    answer text not null,
    articles json text not null,
    primary key (model, name, truth, answer)
) without rowid;

create table jobs (
    id integer primary key autoincrement,
    kind text not null,
    state text not null,
    asked_by text not null,
    asked real not null,
    started real,
    finished real,
    message text not null default ''
);
create index jobs_by_kind on jobs (kind, id);

create table topics (
    id integer primary key autoincrement,
    name text not null,
    sport text references sports,
    names json text not null,
    exclusions json text not null,
    sources json text not null
);

-- Which articles are about a topic's names. Its sport and sources can change under it, so they filter on reading.
create table topic_articles (
    topic integer not null references topics on delete cascade,
    article integer not null references articles on delete cascade,
    primary key (topic, article)
) without rowid;
create index topic_articles_by_article on topic_articles (article);

create table webhooks (
    id integer primary key autoincrement,
    url text not null,
    format text not null,
    secret text not null,
    sport text references sports,
    topic integer references topics on delete cascade,
    alerts boolean not null,
    last_sent real,
    last_error text,
    failures integer not null default 0,
    due real not null default 0
);

-- A sent story's row stays for a month, so that a later copy of it is not sent again.
create table deliveries (
    id integer primary key autoincrement,
    webhook integer not null references webhooks on delete cascade,
    story integer,
    article integer references articles on delete cascade,
    alert text,
    queued real not null,
    sent real,
    unique (webhook, story)
);
create index deliveries_waiting on deliveries (webhook) where sent is null;
create index deliveries_by_article on deliveries (article);

create table imports (id text primary key, offset integer not null) without rowid;
