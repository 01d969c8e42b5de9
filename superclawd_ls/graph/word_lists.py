"""The fixed word lists of entity extraction."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Stop words. Those in VERBS are matched in every inflection.
FILLER = _words(
    """a able about above across actual actually after again against ago all almost alone along
    already also although always am among an and another any anymore anyone anything anyway anywhere
    are aren around as at automatically available away back bad be because been before behind being
    below best better between big both but by came can cannot certain chose chosen common could
    couldn current currently did didn different directly do does doesn doing don done down due
    during e.g each earlier easier easily easy eg either else enough especially etc even ever every
    everyone everything everywhere exactly example examples except fairly far few fine first five
    following for found four from further gave given goes going gone good got great had handy has
    hasn have haven having he held her here him his how however i i.e ie if important in inside
    instead into is isn it its itself just kept kind knew known last later least less let lets like
    likely little ll long longer look looks lot lots made many may maybe me might more most much
    multiple must my myself necessary neither never new next nice no nobody none nor not note
    nothing now of off often ok old on once one ones only onto or other others otherwise our ours
    out outside over own particular per perhaps please possible pretty probably quickly quite ran
    rather re really right said same saw see seen several shall she should shouldn shown silently
    simple simply since small so some someone something sometimes soon specific specified still such
    sure taken than that the their theirs them themselves then there therefore these they thing
    things this those though three through thus till to today together told too took toward towards
    twice two under unless until up upon us useful usually various ve very via vs was wasn way ways
    we well went were what whatever when whenever where whether which while who whole whom whose why
    will with within without won would wouldn written wrote yes yet you your yours yourself redacted
    """
)
VERBS = _words(
    """add allow appear apply ask avoid become begin break bring call cause change check choose come
    consider contain create decide display enable ensure exist expect fail find follow get give go
    happen help hold include keep know learn leave live make mean move need pass prefer provide put
    remember remove require return run say seem send set show specify start stay stop take tell
    think try turn use want work write
    """
)
# Headings, emphasis, literals and words that fit any subject, known in the plural too. They can be
# part of an entity, as in "firewall rules", but are none by themselves.
GENERIC = _words(
    """additional appropriate area background basic caution complete complex comprehensive
    conjunction consideration consistent correct deep deeper default description descriptive detail
    essential false file final fixme forbidden general guidance guide guideline info information
    instruction introduction item latest main mandatory matter misc modern name nil non-negotiable
    notes null optional overview practice principle proper purpose quick reference relevant reminder
    repeat rule section step summary tip todo true undefined usage warning wrong zero
    """
)
# Not all of -ly: "assembly", "family" and "nightly" can name a subject.
ADVERB_ENDINGS = ("ally", "antly", "ctly", "edly", "ely", "ently", "itly", "ously", "rly", "ssly")
MODIFIER_ENDINGS = ("ernal", "ful", "ical", "ious", *ADVERB_ENDINGS)
# With a capital they are still ordinary nouns, not the names of products.
COMMON_ENDINGS = ("ance", "ence", "ing", "ity", "ment", "ness", "sion", "tion", "ture")

TECHNOLOGIES = _words(
    """.net airflow android angular ansible apache asyncio aws awk azure babel bash bazel bigquery
    c# c++ cargo cassandra celery chrome clang clickhouse clojure cloudflare cmake conda cron css
    cuda curl cypress datadog debian deno django docker dotnet dynamodb elasticsearch elixir emacs
    erlang esbuild eslint fastapi ffmpeg firebase firefox flask flutter gcc gcp git github gitlab
    golang gradle grafana graphql grpc gunicorn haskell helm heroku homebrew html http https ios
    java javascript jenkins jest jinja jq jquery json junit jupyter jwt kafka keras kotlin kubectl
    kubernetes laravel linux llvm lua macos mariadb markdown matplotlib maven memcached mongodb
    mypy mysql neovim next.js nginx node.js nodejs npm numpy nuxt oauth ocaml openapi openssl
    pandas perl php pip playwright pnpm podman postgres postgresql powershell prisma prometheus
    protobuf pydantic pytest python pytorch rabbitmq rails react redis redux rspec rsync ruby ruff
    rust s3 sass scala scipy sed selenium sentry sidekiq sql sqlalchemy sqlite ssh svelte systemd
    tailwind tensorflow terraform tls tmux toml tox typescript ubuntu uv uvicorn vercel vim vite
    vitest vue wasm webpack websocket xcode xml yaml yarn zsh
    """
)
# Technologies only with a capital, and not at the start of a sentence.
AMBIGUOUS_TECHNOLOGIES = _words("C Go Make Next R")

# A term that ends in one of these names a pattern: "circuit breaker", "outbox pattern".
PATTERN_ENDS = _words("breaker injection pattern sourcing")
# These name a pattern even alone.
PATTERNS = _words(
    """adapter backoff backpressure cqrs debounce decorator facade factory idempotency memoization
    middleware mixin mvc observer outbox pagination polling pooling retry saga sharding singleton
    throttling
    """
)
