-- Made by `make freeze-schema`, with test keys. API key: hf_J3KL5RTLLE43ZUZ3WX7MOMQJGNN2DJCMGSDXB45AIVUAB5XRJ7T3

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);


CREATE FUNCTION public.close_books() RETURNS trigger
    LANGUAGE plpgsql
    SET lock_timeout TO '2s'
    AS $$
BEGIN
    LOCK TABLE customers, holds, ledger_transactions IN SHARE ROW EXCLUSIVE MODE;
    NEW.last_transaction := (SELECT coalesce(max(id), 0) FROM ledger_transactions);
    RETURN NEW;
END $$;


CREATE FUNCTION public.keep_former_name() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO former_names
    SELECT OLD.id, closed_through, OLD.name FROM closings ORDER BY closed_through DESC LIMIT 1
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;


CREATE FUNCTION public.name_words(name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT translate(name, './@-_:<>&', '         ') $$;


CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$;


CREATE FUNCTION public.refuse_closed_period() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    earliest timestamptz;
BEGIN
    IF TG_TABLE_NAME = 'holds' THEN
        earliest := (SELECT min(CASE TG_OP WHEN 'INSERT' THEN created_at ELSE resolved_at END) FROM written);
    ELSE
        earliest := (SELECT min(posted_at) FROM written);
    END IF;
    IF earliest < (SELECT max(closed_through) FROM closings) THEN
        RAISE EXCEPTION '% cannot take a row dated %: that period is closed', TG_TABLE_NAME, earliest USING ERRCODE = 'check_violation';
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION public.refuse_overspend() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'wallet % cannot hold more than it has', NEW.customer_id USING ERRCODE = 'check_violation';
END $$;


CREATE FUNCTION public.refuse_unbalanced() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY transaction_id, currency HAVING sum(amount) <> 0) THEN
        RAISE EXCEPTION 'a ledger transaction must sum to zero in each currency' USING ERRCODE = 'check_violation';
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.adoptions (
    order_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    adopted_at timestamp with time zone NOT NULL
);


CREATE TABLE public.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    client_id text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    hash bytea NOT NULL,
    hint text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_role_check CHECK ((role = ANY (ARRAY['viewer'::text, 'storefront'::text, 'finance'::text, 'admin'::text])))
);


CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL
);


ALTER TABLE public.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.auto_top_ups (
    customer_id text NOT NULL COLLATE pg_catalog."C",
    gateway text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    daily_limit numeric NOT NULL,
    threshold numeric,
    days_ahead integer NOT NULL,
    currency text NOT NULL,
    declines integer DEFAULT 0 NOT NULL,
    paused_until timestamp with time zone,
    stopped_because text DEFAULT ''::text NOT NULL,
    CONSTRAINT auto_top_ups_amount_check CHECK ((amount > (0)::numeric)),
    CONSTRAINT auto_top_ups_check CHECK ((daily_limit >= amount))
);


CREATE TABLE public.clients (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


CREATE TABLE public.clock_moves (
    moved_at timestamp with time zone NOT NULL,
    ahead_us bigint NOT NULL
);


CREATE TABLE public.closings (
    closed_through timestamp with time zone NOT NULL,
    closed_at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    last_transaction bigint DEFAULT 0 NOT NULL
);


CREATE TABLE public.customers (
    id text NOT NULL COLLATE pg_catalog."C",
    external_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    currency text NOT NULL,
    tax_rate numeric NOT NULL,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT customers_tax_rate_check CHECK (((tax_rate >= (0)::numeric) AND (tax_rate <= (100)::numeric)))
);


CREATE TABLE public.daily_figures (
    day date NOT NULL,
    chart text NOT NULL COLLATE pg_catalog."C",
    series text NOT NULL COLLATE pg_catalog."C",
    value numeric NOT NULL
);


CREATE TABLE public.daily_figures_open (
    order_id text NOT NULL COLLATE pg_catalog."C"
);


CREATE TABLE public.daily_figures_progress (
    only_row boolean DEFAULT true NOT NULL,
    orders_counted text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    orders_horizon text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    ledger_counted bigint DEFAULT 0 NOT NULL,
    ledger_horizon bigint DEFAULT 0 NOT NULL,
    CONSTRAINT daily_figures_progress_only_row_check CHECK (only_row)
);


CREATE TABLE public.discrepancies (
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    upstream text NOT NULL,
    customer_id text COLLATE pg_catalog."C",
    order_id text COLLATE pg_catalog."C",
    service_id text COLLATE pg_catalog."C",
    at_risk numeric NOT NULL,
    currency text NOT NULL,
    summary text NOT NULL,
    next_step text NOT NULL,
    evidence jsonb NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    raised_at timestamp with time zone NOT NULL,
    closed_at timestamp with time zone,
    closed_by text DEFAULT ''::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    CONSTRAINT discrepancies_check CHECK (((closed_at IS NULL) = (state = 'open'::text))),
    CONSTRAINT discrepancies_state_check CHECK ((state = ANY (ARRAY['open'::text, 'cleared'::text, 'resolved'::text])))
);


CREATE TABLE public.discrepancy_notes (
    discrepancy_id text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    note text NOT NULL
);


ALTER TABLE public.discrepancy_notes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.discrepancy_notes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.domain_settings (
    service_id text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL
);


CREATE TABLE public.event_arrivals (
    number bigint NOT NULL,
    stem text NOT NULL COLLATE pg_catalog."C",
    size integer NOT NULL,
    types text[] NOT NULL,
    created_at timestamp with time zone NOT NULL
);


ALTER TABLE public.event_arrivals ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.event_arrivals_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.event_batches (
    last_position bigint NOT NULL,
    stem text NOT NULL COLLATE pg_catalog."C",
    size integer NOT NULL,
    types text[] NOT NULL,
    latest timestamp with time zone NOT NULL,
    placed_at timestamp with time zone NOT NULL,
    CONSTRAINT event_batches_size_check CHECK (((size >= 1) AND (size <= 256)))
);


CREATE TABLE public.event_feed (
    only_row boolean DEFAULT true NOT NULL,
    head bigint DEFAULT 0 NOT NULL,
    pruned bigint DEFAULT 0 NOT NULL,
    latest timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    CONSTRAINT event_feed_check CHECK ((pruned <= head)),
    CONSTRAINT event_feed_only_row_check CHECK (only_row)
);


CREATE TABLE public.event_feed_restores (
    era bigint NOT NULL,
    head bigint NOT NULL
);


CREATE TABLE public.events (
    id text NOT NULL COLLATE pg_catalog."C",
    ordinal integer NOT NULL,
    type text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    truncated boolean NOT NULL,
    data json NOT NULL
);


CREATE TABLE public.former_names (
    customer_id text NOT NULL COLLATE pg_catalog."C",
    closed_through timestamp with time zone NOT NULL,
    name text NOT NULL
);


CREATE TABLE public.gateway_cursors (
    gateway text NOT NULL COLLATE pg_catalog."C",
    read_through timestamp with time zone NOT NULL
);


CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.holds (
    reference text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    resolved_at timestamp with time zone,
    CONSTRAINT holds_amount_check CHECK ((amount > (0)::numeric)),
    CONSTRAINT holds_state_check CHECK ((state = ANY (ARRAY['open'::text, 'captured'::text, 'released'::text])))
)
WITH (fillfactor='80');


CREATE TABLE public.idempotency_keys (
    key text NOT NULL COLLATE pg_catalog."C",
    client_id text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    status integer NOT NULL,
    body bytea NOT NULL,
    sealed boolean NOT NULL,
    order_id text COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL
);


CREATE TABLE public.imported_rows (
    sort text NOT NULL COLLATE pg_catalog."C",
    external_id text NOT NULL COLLATE pg_catalog."C",
    bare_id text NOT NULL COLLATE pg_catalog."C",
    made text NOT NULL COLLATE pg_catalog."C",
    facts json NOT NULL,
    imported_at timestamp with time zone NOT NULL,
    CONSTRAINT imported_rows_sort_check CHECK ((sort = ANY (ARRAY['balances'::text, 'services'::text])))
);


CREATE TABLE public.inbox_cursors (
    supplier text NOT NULL COLLATE pg_catalog."C",
    listed_through timestamp with time zone NOT NULL
);


CREATE TABLE public.installation (
    only_row boolean DEFAULT true NOT NULL,
    stamped boolean DEFAULT false NOT NULL,
    sandbox boolean DEFAULT false NOT NULL,
    time_zone text DEFAULT 'UTC'::text NOT NULL,
    clock_ahead_us bigint DEFAULT 0 NOT NULL,
    data_key bytea,
    CONSTRAINT installation_check CHECK (((clock_ahead_us = 0) OR sandbox)),
    CONSTRAINT installation_only_row_check CHECK (only_row)
);


CREATE UNLOGGED TABLE public.inventory_differences (
    run bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    service_id text COLLATE pg_catalog."C",
    resource_id text NOT NULL COLLATE pg_catalog."C"
);


CREATE UNLOGGED TABLE public.inventory_items (
    run bigint NOT NULL,
    resource_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    quantity integer NOT NULL,
    expires_on date,
    reference text NOT NULL COLLATE pg_catalog."C",
    auto_renews boolean NOT NULL
);


CREATE TABLE public.inventory_runs (
    supplier text NOT NULL COLLATE pg_catalog."C",
    run bigint NOT NULL
);


CREATE SEQUENCE public.inventory_runs_run_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.inventory_runs_run_seq OWNED BY public.inventory_runs.run;


CREATE TABLE public.job_runs (
    name text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    succeeded_at timestamp with time zone,
    failure text DEFAULT ''::text NOT NULL
);


CREATE TABLE public.ledger_entries (
    transaction_id bigint NOT NULL,
    account text NOT NULL,
    currency text NOT NULL,
    amount numeric NOT NULL,
    CONSTRAINT ledger_entries_amount_check CHECK ((amount <> (0)::numeric))
);


CREATE TABLE public.ledger_transactions (
    id bigint NOT NULL,
    customer_id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    reference text NOT NULL COLLATE pg_catalog."C",
    order_id text COLLATE pg_catalog."C",
    description text NOT NULL,
    currency text NOT NULL,
    amount numeric NOT NULL,
    tax numeric NOT NULL,
    balance numeric NOT NULL,
    posted_at timestamp with time zone NOT NULL,
    against text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);


CREATE SEQUENCE public.ledger_transactions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.ledger_transactions_id_seq OWNED BY public.ledger_transactions.id;


CREATE TABLE public.messages (
    id text NOT NULL COLLATE pg_catalog."C",
    supplier text NOT NULL COLLATE pg_catalog."C",
    supplier_id text NOT NULL COLLATE pg_catalog."C",
    number text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL,
    received_at timestamp with time zone NOT NULL,
    dated boolean NOT NULL,
    waiting boolean DEFAULT true NOT NULL,
    service_id text COLLATE pg_catalog."C",
    CONSTRAINT messages_check CHECK (((service_id IS NULL) OR (NOT waiting)))
);


CREATE TABLE public.operator_sessions (
    hash bytea NOT NULL,
    operator_id text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    ended boolean DEFAULT false NOT NULL
);


CREATE TABLE public.operators (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    password_hash text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT operators_role_check CHECK ((role = ANY (ARRAY['viewer'::text, 'storefront'::text, 'finance'::text, 'admin'::text])))
);


CREATE TABLE public.order_steps (
    order_id text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    outcome text NOT NULL,
    code text NOT NULL,
    message text NOT NULL,
    actor text NOT NULL,
    state text NOT NULL
);


ALTER TABLE public.order_steps ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.order_steps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.orders (
    id text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    service_id text COLLATE pg_catalog."C",
    idempotency_key text NOT NULL,
    automatic boolean NOT NULL,
    action text NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    sku text NOT NULL COLLATE pg_catalog."C",
    supplier text NOT NULL COLLATE pg_catalog."C",
    period text NOT NULL,
    periods integer NOT NULL,
    quantity integer NOT NULL,
    period_start date,
    period_end date,
    currency text NOT NULL,
    net numeric NOT NULL,
    tax numeric NOT NULL,
    request json NOT NULL,
    details bytea,
    created_at timestamp with time zone NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    failure_code text DEFAULT ''::text NOT NULL,
    failure_message text DEFAULT ''::text NOT NULL,
    supplier_order_id text DEFAULT ''::text NOT NULL,
    cost numeric,
    cost_currency text DEFAULT ''::text NOT NULL,
    late text DEFAULT ''::text NOT NULL,
    needs_consent boolean DEFAULT false NOT NULL,
    doubted_at timestamp with time zone,
    finished_at timestamp with time zone,
    progress json NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    claimed boolean DEFAULT false NOT NULL,
    claimed_at timestamp with time zone,
    prompted boolean DEFAULT false NOT NULL,
    due_at timestamp with time zone,
    CONSTRAINT orders_check CHECK (((finished_at IS NOT NULL) = (state = ANY (ARRAY['fulfilled'::text, 'failed'::text, 'cancelled'::text])))),
    CONSTRAINT orders_check1 CHECK (((due_at IS NOT NULL) OR (finished_at IS NOT NULL))),
    CONSTRAINT orders_late_check CHECK ((late = ANY (ARRAY[''::text, 'undecided'::text, 'charged'::text, 'written_off'::text]))),
    CONSTRAINT orders_net_check CHECK ((net >= (0)::numeric)),
    CONSTRAINT orders_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'sending'::text, 'pending'::text, 'in_doubt'::text, 'fulfilled'::text, 'failed'::text, 'cancelled'::text]))),
    CONSTRAINT orders_tax_check CHECK ((tax >= (0)::numeric))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='20000');


CREATE VIEW public.our_charges AS
 SELECT false AS gateway,
    o.supplier AS upstream,
    t.id AS transaction_id,
    t.posted_at,
    o.id AS reference,
    o.supplier_order_id AS their_reference,
    o.name,
    o.action,
    e.currency,
    (- e.amount) AS amount,
    t.customer_id,
    t.order_id,
    o.service_id,
    (- t.amount) AS charged,
    t.currency AS charged_in
   FROM ((public.ledger_transactions t
     JOIN public.orders o ON (((o.id = t.reference) AND (o.finished_at IS NOT NULL))))
     LEFT JOIN public.ledger_entries e ON (((e.transaction_id = t.id) AND (e.account = 'supplier_cost'::text))))
  WHERE ((t.kind = ANY (ARRAY['charge'::text, 'write_off'::text])) OR (e.amount IS NOT NULL))
UNION ALL
 SELECT false AS gateway,
    o.supplier AS upstream,
    t.id AS transaction_id,
    t.posted_at,
    o.id AS reference,
    o.supplier_order_id AS their_reference,
    o.name,
    o.action,
    e.currency,
    (- e.amount) AS amount,
    t.customer_id,
    t.order_id,
    o.service_id,
    (- t.amount) AS charged,
    t.currency AS charged_in
   FROM ((public.ledger_transactions t
     JOIN public.orders o ON (((o.id = t.order_id) AND (o.finished_at IS NOT NULL))))
     JOIN public.ledger_entries e ON (((e.transaction_id = t.id) AND (e.account = 'supplier_cost'::text))))
  WHERE (t.order_id <> t.reference)
UNION ALL
 SELECT true AS gateway,
    split_part(COALESCE(NULLIF(t.against, ''::text), t.reference), ':'::text, 1) AS upstream,
    t.id AS transaction_id,
    t.posted_at,
    split_part(t.reference, ':'::text, 2) AS reference,
    ''::text AS their_reference,
    split_part(COALESCE(NULLIF(t.against, ''::text), t.reference), ':'::text, 2) AS name,
        CASE
            WHEN (t.kind = 'credit'::text) THEN 'payment'::text
            WHEN (t.kind <> 'payout'::text) THEN (t.kind COLLATE "default")
            WHEN (t.amount < (0)::numeric) THEN 'refund'::text
            ELSE 'refund_failure'::text
        END AS action,
    t.currency,
    t.amount,
    t.customer_id,
    NULL::text AS order_id,
    NULL::text AS service_id,
    t.amount AS charged,
    t.currency AS charged_in
   FROM public.ledger_transactions t
  WHERE (t.kind = ANY (ARRAY['credit'::text, 'payout'::text, 'chargeback'::text, 'reinstatement'::text]));


CREATE TABLE public.pauses (
    scope text NOT NULL COLLATE pg_catalog."C",
    paused_at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL
);


CREATE TABLE public.payment_facts (
    number bigint NOT NULL,
    gateway text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    gateway_id text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    currency text NOT NULL,
    payment text NOT NULL COLLATE pg_catalog."C",
    reference text NOT NULL,
    note text NOT NULL,
    recorded_at timestamp with time zone NOT NULL,
    top_up_id text COLLATE pg_catalog."C",
    posted numeric
);


ALTER TABLE public.payment_facts ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.payment_facts_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.prices (
    sku text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL,
    purchase numeric NOT NULL,
    renewal numeric NOT NULL,
    transfer numeric NOT NULL,
    CONSTRAINT prices_purchase_check CHECK ((purchase >= (0)::numeric)),
    CONSTRAINT prices_renewal_check CHECK ((renewal >= (0)::numeric)),
    CONSTRAINT prices_transfer_check CHECK ((transfer >= (0)::numeric))
);


CREATE TABLE public.products (
    sku text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    supplier text NOT NULL,
    supplier_sku text NOT NULL,
    period text NOT NULL,
    tld text NOT NULL,
    country text NOT NULL,
    max_cost numeric,
    cost_currency text NOT NULL,
    reduction_days integer NOT NULL,
    on_sale boolean NOT NULL,
    CONSTRAINT products_kind_check CHECK ((kind = ANY (ARRAY['domain'::text, 'number'::text, 'licence'::text]))),
    CONSTRAINT products_max_cost_check CHECK ((max_cost >= (0)::numeric)),
    CONSTRAINT products_period_check CHECK ((period = ANY (ARRAY['year'::text, 'month'::text]))),
    CONSTRAINT products_reduction_days_check CHECK ((reduction_days >= 0))
);


CREATE TABLE public.quotes (
    id text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    sku text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL,
    name text NOT NULL,
    periods integer NOT NULL,
    quantity integer NOT NULL,
    currency text NOT NULL,
    net numeric NOT NULL,
    tax numeric NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE public.recoveries (
    began_at timestamp with time zone NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    backup_at timestamp with time zone NOT NULL,
    conclusive_at timestamp with time zone NOT NULL,
    checked_at timestamp with time zone,
    finished_at timestamp with time zone
);


CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);


CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;


CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);


CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);


CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);


CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;


CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


CREATE TABLE public.services (
    id text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    sku text NOT NULL COLLATE pg_catalog."C",
    supplier text NOT NULL COLLATE pg_catalog."C",
    resource_id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    quantity integer NOT NULL,
    scheduled_quantity integer NOT NULL,
    currency text NOT NULL,
    price numeric,
    period text NOT NULL,
    billing_day integer NOT NULL,
    paid_through date NOT NULL,
    auto_renew boolean NOT NULL,
    expires_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    cancel_at_period_end boolean DEFAULT false NOT NULL,
    billing_hold text DEFAULT ''::text NOT NULL,
    waiting_for text DEFAULT ''::text NOT NULL,
    amount_due numeric DEFAULT 0 NOT NULL,
    lost_on date,
    standing json DEFAULT '{}'::json NOT NULL,
    review_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone,
    CONSTRAINT services_billing_day_check CHECK (((billing_day >= 1) AND (billing_day <= 31))),
    CONSTRAINT services_check CHECK (((ended_at IS NOT NULL) = (state = 'ended'::text))),
    CONSTRAINT services_check1 CHECK ((NOT (cancel_at_period_end AND auto_renew))),
    CONSTRAINT services_price_check CHECK ((price > (0)::numeric)),
    CONSTRAINT services_quantity_check CHECK ((quantity > 0)),
    CONSTRAINT services_scheduled_quantity_check CHECK ((scheduled_quantity >= 0)),
    CONSTRAINT services_state_check CHECK ((state = ANY (ARRAY['active'::text, 'past_due'::text, 'suspended'::text, 'ended'::text])))
);


CREATE TABLE public.sign_in_tries (
    name text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    tries integer NOT NULL,
    since timestamp with time zone NOT NULL
);


CREATE TABLE public.statement_lines (
    id bigint NOT NULL,
    statement_id bigint NOT NULL,
    upstream text NOT NULL COLLATE pg_catalog."C",
    adapter_id text NOT NULL COLLATE pg_catalog."C",
    file_id text NOT NULL COLLATE pg_catalog."C",
    reference text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL,
    day_total boolean NOT NULL,
    currency text NOT NULL,
    original numeric NOT NULL,
    amount numeric NOT NULL,
    latest numeric NOT NULL,
    charged_at timestamp with time zone NOT NULL,
    booked_at timestamp with time zone NOT NULL,
    corrects bigint,
    transaction_id bigint,
    cost numeric,
    paired_after timestamp with time zone,
    class text DEFAULT 'unknown_to_us'::text NOT NULL,
    repeats bigint,
    alarm text DEFAULT ''::text NOT NULL,
    review_until timestamp with time zone,
    CONSTRAINT statement_lines_class_check CHECK ((class = ANY (ARRAY['unknown_to_us'::text, 'duplicated'::text, 'amount_differs'::text])))
);


ALTER TABLE public.statement_lines ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.statement_lines_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.statements (
    id bigint NOT NULL,
    upstream text NOT NULL COLLATE pg_catalog."C",
    gateway boolean NOT NULL,
    fetched boolean NOT NULL,
    covers_from timestamp with time zone NOT NULL,
    covers_to timestamp with time zone NOT NULL,
    recorded_at timestamp with time zone NOT NULL
);


ALTER TABLE public.statements ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.statements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.stored_results (
    name text NOT NULL COLLATE pg_catalog."C",
    computed_at timestamp with time zone NOT NULL,
    result json NOT NULL
);


CREATE TABLE public.supplier_probes (
    supplier text NOT NULL COLLATE pg_catalog."C",
    probed_at timestamp with time zone NOT NULL,
    failure text NOT NULL,
    balance numeric,
    currency text NOT NULL,
    balance_at timestamp with time zone,
    CONSTRAINT supplier_probes_check CHECK (((balance_at IS NULL) = (balance IS NULL)))
);


CREATE TABLE public.top_up_refunds (
    id text NOT NULL COLLATE pg_catalog."C",
    top_up_id text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    gateway_key text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    asked_at timestamp with time zone NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    failure text DEFAULT ''::text NOT NULL,
    handle text DEFAULT ''::text NOT NULL,
    sends integer DEFAULT 0 NOT NULL,
    CONSTRAINT top_up_refunds_amount_check CHECK ((amount > (0)::numeric)),
    CONSTRAINT top_up_refunds_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'succeeded'::text, 'failed'::text])))
);


CREATE TABLE public.top_ups (
    id text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    gateway text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    currency text NOT NULL,
    automatic boolean NOT NULL,
    save_method boolean NOT NULL,
    method text NOT NULL,
    return_url text NOT NULL,
    gateway_key text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    state text DEFAULT 'creating'::text NOT NULL,
    failure_code text DEFAULT ''::text NOT NULL,
    failure_message text DEFAULT ''::text NOT NULL,
    handle text DEFAULT ''::text NOT NULL,
    page_url text DEFAULT ''::text NOT NULL,
    payment text DEFAULT ''::text NOT NULL,
    finished_at timestamp with time zone,
    asked_at timestamp with time zone NOT NULL,
    next_call text DEFAULT 'start'::text NOT NULL,
    sends integer DEFAULT 0 NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    prompts integer DEFAULT 0 NOT NULL,
    prompts_read integer DEFAULT 0 NOT NULL,
    waiting_since timestamp with time zone NOT NULL,
    claimed_until timestamp with time zone,
    due_at timestamp with time zone,
    CONSTRAINT top_ups_amount_check CHECK ((amount > (0)::numeric)),
    CONSTRAINT top_ups_check CHECK (((payment <> ''::text) = (state = 'paid'::text))),
    CONSTRAINT top_ups_check1 CHECK (((finished_at IS NULL) = (state = ANY (ARRAY['creating'::text, 'open'::text, 'processing'::text])))),
    CONSTRAINT top_ups_state_check CHECK ((state = ANY (ARRAY['creating'::text, 'open'::text, 'processing'::text, 'paid'::text, 'failed'::text, 'expired'::text])))
);


CREATE TABLE public.wallets (
    customer_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL,
    balance numeric DEFAULT 0 NOT NULL,
    held numeric DEFAULT 0 NOT NULL,
    frozen boolean DEFAULT false NOT NULL,
    low_balance numeric,
    low boolean DEFAULT false NOT NULL,
    posted_at timestamp with time zone NOT NULL,
    CONSTRAINT wallets_held_check CHECK ((held >= (0)::numeric))
)
WITH (fillfactor='50');


CREATE TABLE public.webhook_deliveries (
    endpoint_id text NOT NULL COLLATE pg_catalog."C",
    event_id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    attempts jsonb DEFAULT '[]'::jsonb NOT NULL,
    test_body bytea,
    CONSTRAINT webhook_deliveries_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'delivered'::text, 'failed'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500000', vacuum_index_cleanup='on');


CREATE TABLE public.webhook_endpoints (
    id text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL,
    description text NOT NULL,
    event_types text[] NOT NULL,
    concurrency integer NOT NULL,
    scheme text NOT NULL,
    sealed_keys bytea NOT NULL,
    public_key text NOT NULL,
    state text NOT NULL,
    disabled_reason text DEFAULT ''::text NOT NULL,
    disablings integer DEFAULT 0 NOT NULL,
    failing_since timestamp with time zone,
    last_failed_at timestamp with time zone,
    start_position bigint NOT NULL,
    "position" bigint NOT NULL,
    recover_position bigint DEFAULT 0 NOT NULL,
    recover_end bigint DEFAULT 0 NOT NULL,
    recover_since timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT webhook_endpoints_concurrency_check CHECK ((concurrency > 0)),
    CONSTRAINT webhook_endpoints_scheme_check CHECK ((scheme = ANY (ARRAY['v1'::text, 'v1a'::text]))),
    CONSTRAINT webhook_endpoints_state_check CHECK ((state = ANY (ARRAY['enabled'::text, 'disabled'::text, 'deleted'::text])))
);


CREATE TABLE public.webhook_receipts (
    upstream text NOT NULL COLLATE pg_catalog."C",
    notice_id text NOT NULL COLLATE pg_catalog."C",
    received_at timestamp with time zone NOT NULL
);


ALTER TABLE ONLY public.inventory_runs ALTER COLUMN run SET DEFAULT nextval('public.inventory_runs_run_seq'::regclass);


ALTER TABLE ONLY public.ledger_transactions ALTER COLUMN id SET DEFAULT nextval('public.ledger_transactions_id_seq'::regclass);


ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);


ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);


INSERT INTO public.api_keys (id, client_id, role, hash, hint, created_at, revoked_at) VALUES
	('key_06hdf314w9tkz4rv4j5y53195w', 'cli_06hdf314w5tnddqa6v8n8tfx40', 'admin', '\xb75b5c9cdf70fdefeb604c767d841fd505144fe6bd77530f757f65733cb6e4ef', 'J7T3', '2027-01-02 17:56:55.649143+00', NULL),
	('key_06hdf315e1tys5j67cmxdz6fr4', 'cli_06hdf315dxxyfana6jn24qp450', 'viewer', '\xddb66ec27a2d683a1e111f9f4dfd3705c6ebe13de7de05ea9ceab4961882a538', 'FXMU', '2027-01-02 17:56:55.791387+00', NULL);


INSERT INTO public.audit_log (id, at, actor, action, subject, reason) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 17:56:55.649143+00', 'cli:root', 'key.create', 'key_06hdf314w9tkz4rv4j5y53195w', ''),
	(2, '2027-01-02 17:56:55.75082+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'product.put', 'com', ''),
	(3, '2027-01-02 17:56:55.760094+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'product.put', 'gb', ''),
	(4, '2027-01-02 17:56:55.763396+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'product.put', 'mail', ''),
	(5, '2027-01-02 17:56:55.772934+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'wallet.credit', 'cus_06hdf315axvhf5d7q7pe53b1wc', '200.00 EUR, 4EASJZFMVUNZMCEI3YJOG4PJUJ'),
	(6, '2027-01-02 17:56:55.783048+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'webhook_endpoint.create', 'whe_06hdf315cxv4b48r64hemfddsr', ''),
	(7, '2027-01-02 17:56:55.788219+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'webhook_endpoint.rotate', 'whe_06hdf315cxv4b48r64hemfddsr', ''),
	(8, '2027-01-02 17:56:55.791387+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'key.create', 'key_06hdf315e1tys5j67cmxdz6fr4', ''),
	(9, '2027-01-02 17:56:55.861478+00', 'cli:root', 'import.balances', '1 of 1 rows new, for 30.00 EUR', ''),
	(10, '2027-01-02 17:56:55.938817+00', 'cli:root', 'import.services', '1 of 1 rows new, for 0.00 EUR', ''),
	(11, '2027-01-02 17:56:56.148034+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'wallet.refund', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'it was slow'),
	(12, '2027-01-02 17:56:56.24251+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'auto_top_up.set', 'cus_06hdf315axvhf5d7q7pe53b1wc', ''),
	(13, '2027-01-02 17:56:56.247024+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'top_up.refund', 'top_06hdf316z5yyncpfs6gvr9nfxm', 'unspent'),
	(14, '2027-01-02 17:56:56.314364+00', 'cli:root', 'operator.create', 'operator:operator', ''),
	(15, '2027-01-02 17:56:56.602075+00', 'operator:operator', 'operator.sign_in', 'operator:operator', 'from 127.0.0.1'),
	(16, '2027-01-02 17:56:57.031176+00', 'cli:root', 'inventory.compare', 'acme', ''),
	(17, '2027-01-02 17:56:57.136653+00', 'cli:root', 'statement.upload', 'acme', ''),
	(18, '2027-01-02 17:56:57.301922+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'discrepancy.note', 'dis_06hdf31b2xzkx3bwq2banajydg', 'Asked the supplier.'),
	(19, '2027-01-02 17:56:57.321031+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'clock.move', '2027-01-05T12:00:00Z', ''),
	(20, '2027-01-05 12:00:00.082806+00', 'cli:root', 'period.close', '2027-01-02', ''),
	(21, '2027-01-05 12:00:00.098324+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'webhook_endpoint.disable', 'whe_06hdf315cxv4b48r64hemfddsr', ''),
	(22, '2027-01-05 12:00:00.10337+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'pause.begin', 'supplier:acme', 'maintenance');


INSERT INTO public.auto_top_ups (customer_id, gateway, amount, daily_limit, threshold, days_ahead, currency, declines, paused_until, stopped_because) VALUES
	('cus_06hdf315axvhf5d7q7pe53b1wc', 'pay', 50, 50, 1, 0, 'EUR', 0, NULL, '');


INSERT INTO public.clients (id, name, created_at) VALUES
	('cli_06hdf314w5tnddqa6v8n8tfx40', 'shop', '2027-01-02 17:56:55.649143+00'),
	('cli_06hdf315dxxyfana6jn24qp450', 'reports', '2027-01-02 17:56:55.791387+00');


INSERT INTO public.clock_moves (moved_at, ahead_us) VALUES
	('2027-01-02 17:56:57.321874+00', 237782678126);


INSERT INTO public.closings (closed_through, closed_at, actor, last_transaction) VALUES
	('2027-01-03 00:00:00+00', '2027-01-05 12:00:00.082806+00', 'cli:root', 11);


INSERT INTO public.customers (id, external_id, name, currency, tax_rate, created_at) VALUES
	('cus_06hdf315axvhf5d7q7pe53b1wc', 'C3DTPK4LKE4276OF5LQ7U23KW7', 'Example Ltd', 'EUR', 21, '2027-01-02 17:56:55.76621+00'),
	('cus_06hdf315pnz259tcweye0jz84w', 'old-1', 'Earlier Ltd', 'EUR', 0, '2027-01-02 17:56:55.861478+00');


INSERT INTO public.daily_figures_progress (only_row, orders_counted, orders_horizon, ledger_counted, ledger_horizon) VALUES
	(true, '', 'ord_06hdf316x9rzsd7naek5w4hd68', 0, 11);


INSERT INTO public.discrepancies (id, kind, subject, upstream, customer_id, order_id, service_id, at_risk, currency, summary, next_step, evidence, state, raised_at, closed_at, closed_by, reason) VALUES
	('dis_06hdf31b2xzkx3bwq2banajydg', 'statement_unknown_to_us', 'line 1 of 9.00 EUR', 'acme', NULL, NULL, NULL, 9, 'EUR', 'acme states 9.00 EUR for stray.com, which is not in our books. No customer was charged: it is unbilled cost.', 'Take it up with acme. This clears if a later statement corrects it; otherwise resolve it.', '{"dated": "2027-01-02T00:00:00Z", "theirs": "9.00 EUR"}', 'open', '2027-01-02 17:56:57.136653+00', NULL, '', ''),
	('dis_06hdf31b55vnq6vz0fd9afy864', 'statement_not_billed', 'txn_3', 'acme', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'ord_06hdf3165xxd1bry11ytenydsm', 'svc_06hdf316hhspfdnqh11rq7hnqm', 8, 'EUR', 'We recorded 8.00 EUR for echo-error.com, which is on no statement of acme.', 'Check with acme that it took place. This clears if a later statement has it.', '{"ours": "8.00 EUR", "posted": "2027-01-02T17:56:56Z", "reference": "ord_06hdf3165xxd1bry11ytenydsm"}', 'open', '2027-01-02 17:56:57.136653+00', NULL, '', ''),
	('dis_06hdf31b55vq5eszpwcetxbfjc', 'statement_not_billed', 'txn_4', 'acme', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'ord_06hdf316knxx31tpgswjn1vj8g', 'svc_06hdf316m5y7h7q30400xyyg74', 8, 'EUR', 'We recorded 8.00 EUR for example.com, which is on no statement of acme.', 'Check with acme that it took place. This clears if a later statement has it.', '{"ours": "8.00 EUR", "posted": "2027-01-02T17:56:56Z", "reference": "ord_06hdf316knxx31tpgswjn1vj8g"}', 'open', '2027-01-02 17:56:57.136653+00', NULL, '', ''),
	('dis_06hdf31b55vqx1b8xq1531gb3g', 'statement_not_billed', 'txn_5', 'acme', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'ord_06hdf316mnyw5ef60svkymhmh8', 'svc_06hdf316n5x630j5dcv18r9avw', 8, 'EUR', 'We recorded 8.00 EUR for team.example.com, which is on no statement of acme.', 'Check with acme that it took place. This clears if a later statement has it.', '{"ours": "8.00 EUR", "posted": "2027-01-02T17:56:56Z", "reference": "ord_06hdf316mnyw5ef60svkymhmh8"}', 'open', '2027-01-02 17:56:57.136653+00', NULL, '', ''),
	('dis_06hdf31b55vs1a3kcbj00md0zr', 'statement_not_billed', 'txn_6', 'acme', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'ord_06hdf316nsvrb3kst2nd3j97qr', 'svc_06hdf316p5w0bekx156p15n2tw', 1, 'EUR', 'We recorded 1.00 EUR for +447700900123, which is on no statement of acme.', 'Check with acme that it took place. This clears if a later statement has it.', '{"ours": "1.00 EUR", "posted": "2027-01-02T17:56:56Z", "reference": "ord_06hdf316nsvrb3kst2nd3j97qr"}', 'open', '2027-01-02 17:56:57.136653+00', NULL, '', ''),
	('dis_06hdf31b55vsh760jwksbz6y5c', 'statement_not_billed', 'txn_7', 'acme', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'ord_06hdf316q1z5n5xdzh6defhttr', 'svc_06hdf316m5y7h7q30400xyyg74', 8, 'EUR', 'We recorded 8.00 EUR for example.com, which is on no statement of acme.', 'Check with acme that it took place. This clears if a later statement has it.', '{"ours": "8.00 EUR", "posted": "2027-01-02T17:56:56Z", "reference": "ord_06hdf316q1z5n5xdzh6defhttr"}', 'open', '2027-01-02 17:56:57.136653+00', NULL, '', ''),
	('dis_06hdf31b55vwx05814dcd3w454', 'statement_not_billed', 'txn_8', 'acme', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'ord_06hdf316s9y0s56f54w4m6ec64', 'svc_06hdf316n5x630j5dcv18r9avw', 4, 'EUR', 'We recorded 4.00 EUR for team.example.com, which is on no statement of acme.', 'Check with acme that it took place. This clears if a later statement has it.', '{"ours": "4.00 EUR", "posted": "2027-01-02T17:56:56Z", "reference": "ord_06hdf316s9y0s56f54w4m6ec64"}', 'open', '2027-01-02 17:56:57.136653+00', NULL, '', ''),
	('dis_06hdf31b9hzk56nn13mv7nh14g', 'statement_unknown_to_us', 'line 2 of -5.00 EUR', 'pay', NULL, NULL, NULL, 5, 'EUR', 'pay states -5.00 EUR for pi_2, which is not in our books.', 'Take it up with pay. This clears if a later statement corrects it; otherwise resolve it.', '{"dated": "2027-01-02T17:56:56Z", "theirs": "-5.00 EUR", "reference": "re_10"}', 'open', '2027-01-02 17:56:57.189999+00', NULL, '', '');


INSERT INTO public.discrepancy_notes (discrepancy_id, id, at, actor, note) OVERRIDING SYSTEM VALUE VALUES
	('dis_06hdf31b2xzkx3bwq2banajydg', 1, '2027-01-02 17:56:57.301922+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'Asked the supplier.');


INSERT INTO public.domain_settings (service_id, sealed) VALUES
	('svc_06hdf316hhspfdnqh11rq7hnqm', '\xc275cb37158391c7bb6a83c5c4d846b6117af740d9d64d76cc09e1d71a08d4eb4af06e2051a5c5f380636a03353a27c04d18015fa7a059500a61fe2fc06cb00a15f5137baea5feda1bbbdac06df92eb298521797f965209e7c494bb8bbff9e5b76ce4ef4a3969b24cad99fe37f3878468ce3eeddea54c6279fb81d7688cd4e518510b8852d5e7b5676adab3065ecd2b33ea0cd06e724e4325aae1ed12418222ed3d894c663e4cc99e552a2e1aad936f21b15dde0f2b5be1bd66b98127b327aa3ddf64adb15c1521700d637b2350118a3ec88f2fd1154a10750ab5c561dcfdb55458f691a23293786b016ad5fe54bc76c9321ed2f79780f44321c81f2602f307c55e79ff1d776cbf155dc17312557bbc51f6d467157ea34133d41df7f5b17'),
	('svc_06hdf316m5y7h7q30400xyyg74', '\xa0227ca83d1792b278a30abee0938c1e894ca10446f1085d212800bb46a51dcc6fd1822f2b02ab0c1cbc2a52f98190ad21c83204bc67085a0b888a89ab2ab6cb1427a07718b6a830ab516e20afb9fc97e337bc8bf26cf7da977aa5e5c65fb4d33b1efb30236738ea652f42e7b0d3158633205b8d2478b86f3217d15f5ce8ea26f5b91d51493932afeaf4e65baec956dfb8ec59aa2ec641ef08ef108d29b6998c559d79f3fc480c0ecab04d04015bd5eda03f899be7859fa1f8072581a66a86a6de83595e16a7cc15c4c627ae8d4d5ec66f836a0faa6ed5fa3887fe753dff569d69298e5c015c70d77a8dea841a746dee66ab9a453944cd6e612b559f0c3560ed22152859faf5318185f1c6b92cf982812e374705569fd10022b9106d907d');


INSERT INTO public.event_batches (last_position, stem, size, types, latest, placed_at) VALUES
	(1, 'evt_06hdf315cds2h1hshrt8e6s8', 1, '{wallet.credited}', '2027-01-02 17:56:55.772934+00', '2027-01-02 17:56:55.783494+00'),
	(2, 'evt_06hdf31659xtv9kw7mg6qtx6', 1, '{order.failed}', '2027-01-02 17:56:55.976674+00', '2027-01-02 17:56:56.15181+00'),
	(3, 'evt_06hdf3166dxdq0y99rkfx9m4', 1, '{order.in_doubt}', '2027-01-02 17:56:55.987131+00', '2027-01-02 17:56:56.15181+00'),
	(5, 'evt_06hdf316hxt3vdph7z0xpefj', 2, '{domain.transferred_in,order.fulfilled}', '2027-01-02 17:56:56.075772+00', '2027-01-02 17:56:56.15181+00'),
	(7, 'evt_06hdf316m9wb11aswr9crnxm', 2, '{domain.registered,order.fulfilled}', '2027-01-02 17:56:56.097614+00', '2027-01-02 17:56:56.15181+00'),
	(9, 'evt_06hdf316n9wj7cg5fm186k5r', 2, '{licence.provisioned,order.fulfilled}', '2027-01-02 17:56:56.105459+00', '2027-01-02 17:56:56.15181+00'),
	(11, 'evt_06hdf316p9ryz3bbrs5a4ch9', 2, '{number.provisioned,order.fulfilled}', '2027-01-02 17:56:56.113351+00', '2027-01-02 17:56:56.15181+00'),
	(13, 'evt_06hdf316rhtjb2ttd1f2ed8n', 2, '{order.fulfilled,service.renewed}', '2027-01-02 17:56:56.130204+00', '2027-01-02 17:56:56.15181+00'),
	(15, 'evt_06hdf316t1ygv6rmr3xk8kpp', 2, '{licence.seats_changed,order.fulfilled}', '2027-01-02 17:56:56.143274+00', '2027-01-02 17:56:56.15181+00'),
	(16, 'evt_06hdf316v1yhbenbcbm0ce6y', 1, '{wallet.refunded}', '2027-01-02 17:56:56.148034+00', '2027-01-02 17:56:56.207091+00'),
	(17, 'evt_06hdf316wdvekaz4kbcewzgq', 1, '{sms.received}', '2027-01-02 17:56:56.157431+00', '2027-01-02 17:56:56.207091+00'),
	(18, 'evt_06hdf316yhx1q6ra4qx9jah1', 1, '{order.pending}', '2027-01-02 17:56:56.178417+00', '2027-01-02 17:56:56.207091+00'),
	(19, 'evt_06hdf3175dtbbdq2qjvvr7w1', 1, '{wallet.credited}', '2027-01-02 17:56:56.225873+00', '2027-01-02 17:56:56.25862+00'),
	(20, 'evt_06hdf3175xvwncmh5ckb19nj', 1, '{top_up.paid}', '2027-01-02 17:56:56.225873+00', '2027-01-02 17:56:56.25862+00');


INSERT INTO public.event_feed (only_row, head, pruned, latest) VALUES
	(true, 20, 0, '2027-01-02 17:56:56.225873+00');


INSERT INTO public.events (id, ordinal, type, created_at, truncated, data) VALUES
	('evt_06hdf315cds2h1hshrt8e6s800', 1, 'wallet.credited', '2027-01-02 17:56:55.772934+00', false, '{"id":"txn_1","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"credit","reference":"4EASJZFMVUNZMCEI3YJOG4PJUJ","description":"Payment received","amount":"200.00","tax":"0.00","currency":"EUR","balance":"200.00","posted_at":"2027-01-02T17:56:55.772934Z"}'),
	('evt_06hdf31659xtv9kw7mg6qtx600', 1, 'order.failed', '2027-01-02 17:56:55.976674+00', false, '{"id":"ord_06hdf3163hrenaeqfts88cvm40","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"failed","action":"transfer","kind":"domain","name":"echo-refusal.com","sku":"com","supplier":"acme","period":"year","periods":1,"quantity":1,"currency":"EUR","net":"12.00","tax":"2.52","total":"14.52","service_id":null,"failure":{"code":"invalid_request","message":"the supplier''s message is withheld, because it quotes a secret or a contact detail"},"idempotency_key":"J4XPVPCTYVFRQ77CQD2EQYW7EE","created_at":"2027-01-02T17:56:55.957883Z","finished_at":"2027-01-02T17:56:55.976674Z"}'),
	('evt_06hdf3166dxdq0y99rkfx9m400', 1, 'order.in_doubt', '2027-01-02 17:56:55.987131+00', false, '{"id":"ord_06hdf3165xxd1bry11ytenydsm","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"in_doubt","action":"transfer","kind":"domain","name":"echo-error.com","sku":"com","supplier":"acme","period":"year","periods":1,"quantity":1,"currency":"EUR","net":"12.00","tax":"2.52","total":"14.52","service_id":null,"failure":null,"idempotency_key":"LIIWIYWZFIKG5XVNDU6MJE4W6K","created_at":"2027-01-02T17:56:55.982529Z","doubted_at":"2027-01-02T17:56:55.987131Z"}'),
	('evt_06hdf316hxt3vdph7z0xpefj00', 1, 'domain.transferred_in', '2027-01-02 17:56:56.075772+00', false, '{"id":"svc_06hdf316hhspfdnqh11rq7hnqm","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"domain","name":"echo-error.com","sku":"com","supplier":"acme","resource_id":"res_eez2cplh_2","state":"active","quantity":1,"currency":"EUR","period":"year","billing_day":2,"paid_through":"2028-01-02","auto_renew":true,"expires_at":"2028-01-02T17:56:56Z","created_at":"2027-01-02T17:56:56.075772Z","cancel_at_period_end":false}'),
	('evt_06hdf316hxt3vdph7z0xpefj01', 2, 'order.fulfilled', '2027-01-02 17:56:56.075772+00', false, '{"id":"ord_06hdf3165xxd1bry11ytenydsm","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"fulfilled","action":"transfer","kind":"domain","name":"echo-error.com","sku":"com","supplier":"acme","period":"year","periods":1,"quantity":1,"currency":"EUR","net":"12.00","tax":"2.52","total":"14.52","service_id":"svc_06hdf316hhspfdnqh11rq7hnqm","failure":null,"idempotency_key":"LIIWIYWZFIKG5XVNDU6MJE4W6K","period_start":"2027-01-02","period_end":"2028-01-02","supplier_order_id":"so_eez2cplh_1","cost":{"amount":"8.00","currency":"EUR"},"margin":"4.00","created_at":"2027-01-02T17:56:55.982529Z","doubted_at":"2027-01-02T17:56:55.987131Z","finished_at":"2027-01-02T17:56:56.075772Z"}'),
	('evt_06hdf316m9wb11aswr9crnxm00', 1, 'domain.registered', '2027-01-02 17:56:56.097614+00', false, '{"id":"svc_06hdf316m5y7h7q30400xyyg74","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"domain","name":"example.com","sku":"com","supplier":"acme","resource_id":"res_eez2cplh_6","state":"active","quantity":1,"currency":"EUR","period":"year","billing_day":2,"paid_through":"2028-01-02","auto_renew":true,"expires_at":"2028-01-02T17:56:56Z","created_at":"2027-01-02T17:56:56.097614Z","cancel_at_period_end":false}'),
	('evt_06hdf316m9wb11aswr9crnxm01', 2, 'order.fulfilled', '2027-01-02 17:56:56.097614+00', false, '{"id":"ord_06hdf316knxx31tpgswjn1vj8g","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"fulfilled","action":"purchase","kind":"domain","name":"example.com","sku":"com","supplier":"acme","period":"year","periods":1,"quantity":1,"currency":"EUR","net":"12.00","tax":"2.52","total":"14.52","service_id":"svc_06hdf316m5y7h7q30400xyyg74","failure":null,"idempotency_key":"JXH7URR5UGSXSSOHHDCYESBCUD","period_start":"2027-01-02","period_end":"2028-01-02","supplier_order_id":"so_eez2cplh_5","cost":{"amount":"8.00","currency":"EUR"},"margin":"4.00","created_at":"2027-01-02T17:56:56.092081Z","finished_at":"2027-01-02T17:56:56.097614Z"}'),
	('evt_06hdf316n9wj7cg5fm186k5r00', 1, 'licence.provisioned', '2027-01-02 17:56:56.105459+00', false, '{"id":"svc_06hdf316n5x630j5dcv18r9avw","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"licence","name":"team.example.com","sku":"mail","supplier":"acme","resource_id":"res_eez2cplh_10","state":"active","quantity":2,"currency":"EUR","period":"month","billing_day":2,"paid_through":"2027-02-02","auto_renew":true,"expires_at":"2027-02-02T17:56:56Z","created_at":"2027-01-02T17:56:56.105459Z","cancel_at_period_end":false}'),
	('evt_06hdf316n9wj7cg5fm186k5r01', 2, 'order.fulfilled', '2027-01-02 17:56:56.105459+00', false, '{"id":"ord_06hdf316mnyw5ef60svkymhmh8","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"fulfilled","action":"purchase","kind":"licence","name":"team.example.com","sku":"mail","supplier":"acme","period":"month","periods":1,"quantity":2,"currency":"EUR","net":"12.00","tax":"2.52","total":"14.52","service_id":"svc_06hdf316n5x630j5dcv18r9avw","failure":null,"idempotency_key":"3YZHZKSQIWTO57ZYF5P3YXE2X5","period_start":"2027-01-02","period_end":"2027-02-02","supplier_order_id":"so_eez2cplh_9","cost":{"amount":"8.00","currency":"EUR"},"margin":"4.00","created_at":"2027-01-02T17:56:56.101083Z","finished_at":"2027-01-02T17:56:56.105459Z"}'),
	('evt_06hdf316p9ryz3bbrs5a4ch900', 1, 'number.provisioned', '2027-01-02 17:56:56.113351+00', false, '{"id":"svc_06hdf316p5w0bekx156p15n2tw","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"number","name":"+447700900123","sku":"gb","supplier":"acme","resource_id":"res_eez2cplh_14","state":"active","quantity":1,"currency":"EUR","period":"month","billing_day":2,"paid_through":"2027-02-02","auto_renew":true,"expires_at":"2027-02-02T17:56:56Z","created_at":"2027-01-02T17:56:56.113351Z","cancel_at_period_end":false}'),
	('evt_06hdf316p9ryz3bbrs5a4ch901', 2, 'order.fulfilled', '2027-01-02 17:56:56.113351+00', false, '{"id":"ord_06hdf316nsvrb3kst2nd3j97qr","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"fulfilled","action":"purchase","kind":"number","name":"+447700900123","sku":"gb","supplier":"acme","period":"month","periods":1,"quantity":1,"currency":"EUR","net":"3.00","tax":"0.63","total":"3.63","service_id":"svc_06hdf316p5w0bekx156p15n2tw","failure":null,"idempotency_key":"4C7WKJPFTDOD7UAXMSXV3DJY2J","period_start":"2027-01-02","period_end":"2027-02-02","supplier_order_id":"so_eez2cplh_13","cost":{"amount":"1.00","currency":"EUR"},"margin":"2.00","created_at":"2027-01-02T17:56:56.108734Z","finished_at":"2027-01-02T17:56:56.113351Z"}'),
	('evt_06hdf316rhtjb2ttd1f2ed8n00', 1, 'service.renewed', '2027-01-02 17:56:56.130204+00', false, '{"id":"svc_06hdf316m5y7h7q30400xyyg74","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"domain","name":"example.com","sku":"com","supplier":"acme","resource_id":"res_eez2cplh_6","state":"active","quantity":1,"currency":"EUR","period":"year","billing_day":2,"paid_through":"2029-01-02","auto_renew":true,"expires_at":"2029-01-02T17:56:56Z","created_at":"2027-01-02T17:56:56.097614Z","cancel_at_period_end":false,"order_id":"ord_06hdf316q1z5n5xdzh6defhttr"}'),
	('evt_06hdf316rhtjb2ttd1f2ed8n01', 2, 'order.fulfilled', '2027-01-02 17:56:56.130204+00', false, '{"id":"ord_06hdf316q1z5n5xdzh6defhttr","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"fulfilled","action":"renew","kind":"domain","name":"example.com","sku":"com","supplier":"acme","period":"year","periods":1,"quantity":1,"currency":"EUR","net":"12.00","tax":"2.52","total":"14.52","service_id":"svc_06hdf316m5y7h7q30400xyyg74","failure":null,"idempotency_key":"W6DGOLK2QXKDGOC7I2GF4KUJ6P","period_start":"2028-01-02","period_end":"2029-01-02","supplier_order_id":"so_eez2cplh_17","cost":{"amount":"8.00","currency":"EUR"},"margin":"4.00","created_at":"2027-01-02T17:56:56.116623Z","finished_at":"2027-01-02T17:56:56.130204Z"}'),
	('evt_06hdf316t1ygv6rmr3xk8kpp00', 1, 'licence.seats_changed', '2027-01-02 17:56:56.143274+00', false, '{"id":"svc_06hdf316n5x630j5dcv18r9avw","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"licence","name":"team.example.com","sku":"mail","supplier":"acme","resource_id":"res_eez2cplh_10","state":"active","quantity":3,"currency":"EUR","period":"month","billing_day":2,"paid_through":"2027-02-02","auto_renew":true,"expires_at":"2027-02-02T17:56:56Z","created_at":"2027-01-02T17:56:56.105459Z","cancel_at_period_end":false}'),
	('evt_06hdf316t1ygv6rmr3xk8kpp01', 2, 'order.fulfilled', '2027-01-02 17:56:56.143274+00', false, '{"id":"ord_06hdf316s9y0s56f54w4m6ec64","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"fulfilled","action":"set_quantity","kind":"licence","name":"team.example.com","sku":"mail","supplier":"acme","period":"month","periods":1,"quantity":3,"currency":"EUR","net":"6.00","tax":"1.26","total":"7.26","service_id":"svc_06hdf316n5x630j5dcv18r9avw","failure":null,"idempotency_key":"N5TZDXEHB3V56FRNQ2UT6XC5PR","period_start":"2027-01-02","period_end":"2027-02-02","supplier_order_id":"so_eez2cplh_20","cost":{"amount":"4.00","currency":"EUR"},"margin":"2.00","created_at":"2027-01-02T17:56:56.135397Z","finished_at":"2027-01-02T17:56:56.143274Z"}'),
	('evt_06hdf316v1yhbenbcbm0ce6y00', 1, 'wallet.refunded', '2027-01-02 17:56:56.148034+00', false, '{"id":"txn_9","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"refund","reference":"goodwill","against":"ord_06hdf316knxx31tpgswjn1vj8g","order_id":"ord_06hdf316knxx31tpgswjn1vj8g","description":"Refund: Purchase of example.com","amount":"1.21","tax":"0.21","currency":"EUR","balance":"132.24","posted_at":"2027-01-02T17:56:56.148034Z"}'),
	('evt_06hdf316wdvekaz4kbcewzgq00', 1, 'sms.received', '2027-01-02 17:56:56.157431+00', false, '{"id":"sms_06hdf316vnyyb364ba20khq0rm","service_id":"svc_06hdf316p5w0bekx156p15n2tw","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","to":"+447700900123","from":"+447700900456","body":"Hello","received_at":"2027-01-02T17:56:56.156391Z"}'),
	('evt_06hdf316yhx1q6ra4qx9jah100', 1, 'order.pending', '2027-01-02 17:56:56.178417+00', false, '{"id":"ord_06hdf316x9rzsd7naek5w4hd68","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","state":"pending","action":"transfer","kind":"domain","name":"unfinished.com","sku":"com","supplier":"acme","period":"year","periods":1,"quantity":1,"currency":"EUR","net":"12.00","tax":"2.52","total":"14.52","service_id":null,"failure":null,"idempotency_key":"JU7SUJ2Q7HBOGO6XL7FN4XL4GP","supplier_order_id":"so_eez2cplh_25","created_at":"2027-01-02T17:56:56.168359Z"}'),
	('evt_06hdf3175dtbbdq2qjvvr7w100', 1, 'wallet.credited', '2027-01-02 17:56:56.225873+00', false, '{"id":"txn_10","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","kind":"credit","reference":"pay:pi_2","description":"Top-up","amount":"20.00","tax":"0.00","currency":"EUR","balance":"152.24","posted_at":"2027-01-02T17:56:56.225873Z"}'),
	('evt_06hdf3175xvwncmh5ckb19nj00', 1, 'top_up.paid', '2027-01-02 17:56:56.225873+00', false, '{"id":"top_06hdf316z5yyncpfs6gvr9nfxm","customer_id":"cus_06hdf315axvhf5d7q7pe53b1wc","gateway":"pay","state":"paid","amount":"20.00","currency":"EUR","automatic":false,"save_method":true,"payment_url":"https://shop.example/pay/top_06hdf316z5yyncpfs6gvr9nfxm","expires_at":"2027-01-03T16:56:56.185913Z","payment_id":"pi_2","failure":null,"created_at":"2027-01-02T17:56:56.18464Z","finished_at":"2027-01-02T17:56:56.225873Z"}');


INSERT INTO public.gateway_cursors (gateway, read_through) VALUES
	('pay', '2027-01-02 17:56:57.166395+00');


INSERT INTO public.goose_db_version (id, version_id, is_applied, tstamp) VALUES
	(1, 0, true, '2027-01-02 17:56:55.29289'),
	(2, 1, true, '2027-01-02 17:56:55.300582'),
	(3, 2, true, '2027-01-02 17:56:55.369171'),
	(4, 3, true, '2027-01-02 17:56:55.369618'),
	(5, 4, true, '2027-01-02 17:56:55.379682'),
	(6, 5, true, '2027-01-02 17:56:55.391824'),
	(7, 6, true, '2027-01-02 17:56:55.400705'),
	(8, 7, true, '2027-01-02 17:56:55.419086'),
	(9, 8, true, '2027-01-02 17:56:55.426857'),
	(10, 9, true, '2027-01-02 17:56:55.441796'),
	(11, 10, true, '2027-01-02 17:56:55.445079'),
	(12, 11, true, '2027-01-02 17:56:55.44834'),
	(13, 12, true, '2027-01-02 17:56:55.457453'),
	(14, 13, true, '2027-01-02 17:56:55.475288'),
	(15, 14, true, '2027-01-02 17:56:55.480502'),
	(16, 15, true, '2027-01-02 17:56:55.494243'),
	(17, 16, true, '2027-01-02 17:56:55.496708'),
	(18, 17, true, '2027-01-02 17:56:55.509025');


INSERT INTO public.holds (reference, customer_id, amount, state, created_at, resolved_at) VALUES
	('ord_06hdf3163hrenaeqfts88cvm40', 'cus_06hdf315axvhf5d7q7pe53b1wc', 14.52, 'released', '2027-01-02 17:56:55.957883+00', '2027-01-02 17:56:55.976674+00'),
	('ord_06hdf3165xxd1bry11ytenydsm', 'cus_06hdf315axvhf5d7q7pe53b1wc', 14.52, 'captured', '2027-01-02 17:56:55.982529+00', '2027-01-02 17:56:56.075772+00'),
	('ord_06hdf316knxx31tpgswjn1vj8g', 'cus_06hdf315axvhf5d7q7pe53b1wc', 14.52, 'captured', '2027-01-02 17:56:56.092081+00', '2027-01-02 17:56:56.097614+00'),
	('ord_06hdf316mnyw5ef60svkymhmh8', 'cus_06hdf315axvhf5d7q7pe53b1wc', 14.52, 'captured', '2027-01-02 17:56:56.101083+00', '2027-01-02 17:56:56.105459+00'),
	('ord_06hdf316nsvrb3kst2nd3j97qr', 'cus_06hdf315axvhf5d7q7pe53b1wc', 3.63, 'captured', '2027-01-02 17:56:56.108734+00', '2027-01-02 17:56:56.113351+00'),
	('ord_06hdf316q1z5n5xdzh6defhttr', 'cus_06hdf315axvhf5d7q7pe53b1wc', 14.52, 'captured', '2027-01-02 17:56:56.116623+00', '2027-01-02 17:56:56.130204+00'),
	('ord_06hdf316s9y0s56f54w4m6ec64', 'cus_06hdf315axvhf5d7q7pe53b1wc', 7.26, 'captured', '2027-01-02 17:56:56.135397+00', '2027-01-02 17:56:56.143274+00'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 'cus_06hdf315axvhf5d7q7pe53b1wc', 14.52, 'open', '2027-01-02 17:56:56.168359+00', NULL),
	('rfd_06hdf3177dz6zc2e0gzmkad6ew', 'cus_06hdf315axvhf5d7q7pe53b1wc', 5, 'open', '2027-01-02 17:56:56.247024+00', NULL),
	('ord_06hdf31bv5v493tdp9aj8kepyr', 'cus_06hdf315axvhf5d7q7pe53b1wc', 14.52, 'open', '2027-01-05 12:00:00.106443+00', NULL);


INSERT INTO public.idempotency_keys (key, client_id, fingerprint, status, body, sealed, order_id, created_at) VALUES
	('HZSRY5F23FZS54UV7YTSJWFSCX', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x6fe8f8bace90ffc5a9c6800bb8cd5d8326e25145b6e832e66879613225d92acb', 201, '\x7b226964223a226375735f3036686466333135617876686635643771377065353362317763222c2265787465726e616c5f6964223a2243334454504b344c4b45343237364f46354c51375532334b5737222c226e616d65223a224578616d706c65204c7464222c2263757272656e6379223a22455552222c227461785f72617465223a223231222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35352e37363632315a227d', false, NULL, '2027-01-02 17:56:55.76621+00'),
	('OE37YMVLIEKIKHOVGOLX5UVYIL', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\xfd313d64b3ff680451923e5d5a904b5bd20d6d576882bd628197a5309f95a396', 201, '\x7b226964223a2274786e5f31222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c226b696e64223a22637265646974222c227265666572656e6365223a22344541534a5a464d56554e5a4d43454933594a4f4734504a554a222c226465736372697074696f6e223a225061796d656e74207265636569766564222c22616d6f756e74223a223230302e3030222c22746178223a22302e3030222c2263757272656e6379223a22455552222c2262616c616e6365223a223230302e3030222c22706f737465645f6174223a22323032372d30312d30325431373a35363a35352e3737323933345a227d', false, NULL, '2027-01-02 17:56:55.772934+00'),
	('IYDFXVKVRNX6RDNLB7OBV5SYBQ', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\xabe4ea17295bd1fedc0a2e0d4be12df78d6fdfa5981635a4f754c9f656937b48', 201, '\x40010ad223da4511dcce0a095e2e714e34c9ca470384610167ba7ce11749373a3623deb5f1dda8e7ff162210ef2ac88e0f683912778862a82126f76b2adde7e4337d8cb31fb53d36c67ecc4385aa2fafaa6da3119cff59d497d120e513592f6f4cb2164205967f389021fe1a6b7ba6036394f45524bf7e3f51b8e4feff124f933fa168df9d219d94bf4497991309d79e3dce2c0db1d196cd1b0f713762bd0eada406b6a80124bb576c25cfca2727f78e7d24b3be8a80e38da6f4d71f9320560bbf6ed74a4f83b12ee2924a17c1b783a8b719c24b08e28428a8a73799636a077e821870d6a23da27b0d2c00fa6b3ffa442e9462d0b3c82838b69ff380c4d45bc7085d07c89e855364ba22d994ede83d27a5d75e103a5efa4cabd8016961143b382118f2a46fee0033a8e7fdf83d96053e6f5bbffcb27b7d5c7f17aad26a9292afb89a', true, NULL, '2027-01-02 17:56:55.783048+00'),
	('6P3CY27HXDF55CSUUJR3J6QU5W', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x2fd826a68f0597526e513132a670daaf74af92f16b00d7e5a199afb3439fbdb6', 200, '\x9da59ca95aa554449314b3f72304158001c69c74a6262c3829a5cd754afa216a22b24d023c0c3e2e1df4446d5145a1c7321f8a02b581c2034cd58afe6e75d5745c8ac3d0f22199f23be0286918cd01f2312126b7a90047f3b7133e57fbd6959e9f19b4f0756c2c2112beb354891d9b31e903ce27050e41945fe5f2cc54b13579705f3ba9ce7480cba3f80fcac80060211e43bf4042a1c33e68550c427c28faf890ae9775e61bc1a1fcae74295375bcb41d5b0bbbf22fb535d1e56438050d92639d054d3001a4abcbd5b7f2d3f158e307e1d45f38990e8615d53e4ef075ca242276d96af41530d2cb412a5ce143aca160bdd3cc5a7c4216e0ad1d8498691ab30113149a5390791997a6c63c96c3ab5db8e0ad82a0a19e313eb462e68fe8f292e45c9ef4f82f2e16fc908a690a317f9726b8fb407c18a22c8f7bdc584bed54817a2eae', true, NULL, '2027-01-02 17:56:55.788219+00'),
	('the-second-key', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x6d6807fac740b689ca511c6e42c6fc2985b1bb4bc39a3f68396f0d358df42504', 201, '\xd1cfa5f5dd1b7a2303abe1d2f038f637ea66a3908e716826deab405e111497f08763328fc985d3ae14ceae73e1becb0e8f2d0a600747e9f66499fed038fe9f1c3b0d23e20ead63641b4fde4abf47551498a8facf36be03f3f187c43d3fa069ad6566152565f733198418d8691fc95d2506360d23e4b46ee8e4759481b33191d49127ab6e47e4ffe5da9d1843a8eca998025b5f3e0d15ef8b950babd5d3057e6cd14e825218f8e0ab2d419eac9f8940a0fd45a596207416e69c013ab8e4045fecc15ee4b2f8a667d4dac73bd9b1f55b5b57e47372a5bd244baf5adf527ee988c6710f8a72e71dbb1aa50901fae3ac5cc46df22aa9', true, NULL, '2027-01-02 17:56:55.791387+00'),
	('J4XPVPCTYVFRQ77CQD2EQYW7EE', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\xa419974339b19c83c8ef9fc7632a25a363d607ff13beef304fa539be2ff70361', 202, '\x7b226964223a226f72645f3036686466333136336872656e616571667473383863766d3430222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227472616e73666572222c226b696e64223a22646f6d61696e222c226e616d65223a226563686f2d7265667573616c2e636f6d222c22736b75223a22636f6d222c22737570706c696572223a2261636d65222c22706572696f64223a2279656172222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22736572766963655f6964223a6e756c6c2c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a224a34585056504354595646525137374351443245515957374545222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35352e3935373838335a227d', false, 'ord_06hdf3163hrenaeqfts88cvm40', '2027-01-02 17:56:55.957883+00'),
	('LIIWIYWZFIKG5XVNDU6MJE4W6K', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x55a588a984ac4e9a86f2208a25d202396a3eceac27ff1276d4ce1c20de5dc5bb', 202, '\x7b226964223a226f72645f3036686466333136357878643162727931317974656e7964736d222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227472616e73666572222c226b696e64223a22646f6d61696e222c226e616d65223a226563686f2d6572726f722e636f6d222c22736b75223a22636f6d222c22737570706c696572223a2261636d65222c22706572696f64223a2279656172222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22736572766963655f6964223a6e756c6c2c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a224c4949574959575a46494b473558564e4455364d4a453457364b222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35352e3938323532395a227d', false, 'ord_06hdf3165xxd1bry11ytenydsm', '2027-01-02 17:56:55.982529+00'),
	('LDL535Q7NQOBTMWMNUQJ26MXEN', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\xcb07b51b1a7841128e47bb89bd23356edc25d9b909d27d9958b1abacdb2c7f69', 201, '\x7b226964223a2271756f5f30366864663331366b35776a683573377672736d7031716b6d72222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c22736b75223a22636f6d222c226e616d65223a226578616d706c652e636f6d222c22616374696f6e223a227075726368617365222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22657870697265735f6174223a22323032372d30312d30325431383a31313a35362e3038393231345a227d', false, NULL, '2027-01-02 17:56:56.089214+00'),
	('JXH7URR5UGSXSSOHHDCYESBCUD', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x641ba50e31745e9103564754baeab9e87c6a7279ffb5c6273a08ed904f03cd8c', 202, '\x7b226964223a226f72645f30366864663331366b6e7878333174706773776a6e31766a3867222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227075726368617365222c226b696e64223a22646f6d61696e222c226e616d65223a226578616d706c652e636f6d222c22736b75223a22636f6d222c22737570706c696572223a2261636d65222c22706572696f64223a2279656172222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22736572766963655f6964223a6e756c6c2c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a224a584837555252355547535853534f4848444359455342435544222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e3039323038315a227d', false, 'ord_06hdf316knxx31tpgswjn1vj8g', '2027-01-02 17:56:56.092081+00'),
	('3YZHZKSQIWTO57ZYF5P3YXE2X5', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x2124ada1d7f9d554d9bb58a42573f71861a883e0a7d40b7b8d510744699e0a49', 202, '\x7b226964223a226f72645f30366864663331366d6e7977356566363073766b796d686d6838222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227075726368617365222c226b696e64223a226c6963656e6365222c226e616d65223a227465616d2e6578616d706c652e636f6d222c22736b75223a226d61696c222c22737570706c696572223a2261636d65222c22706572696f64223a226d6f6e7468222c22706572696f6473223a312c227175616e74697479223a322c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22736572766963655f6964223a6e756c6c2c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a2233595a485a4b53514957544f35375a5946355033595845325835222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e3130313038335a227d', false, 'ord_06hdf316mnyw5ef60svkymhmh8', '2027-01-02 17:56:56.101083+00'),
	('4C7WKJPFTDOD7UAXMSXV3DJY2J', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\xda8b4274b5efbff4d047d22c891e03f31533bf4415a3afdb725f4c5b148d030c', 202, '\x7b226964223a226f72645f30366864663331366e73767262336b7374326e64336a39377172222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227075726368617365222c226b696e64223a226e756d626572222c226e616d65223a222b343437373030393030313233222c22736b75223a226762222c22737570706c696572223a2261636d65222c22706572696f64223a226d6f6e7468222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a22332e3030222c22746178223a22302e3633222c22746f74616c223a22332e3633222c22736572766963655f6964223a6e756c6c2c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a22344337574b4a504654444f44375541584d53585633444a59324a222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e3130383733345a227d', false, 'ord_06hdf316nsvrb3kst2nd3j97qr', '2027-01-02 17:56:56.108734+00'),
	('W6DGOLK2QXKDGOC7I2GF4KUJ6P', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\xb6c8d6ae551498c9c22d61faff019ae0226f6d0c79aaed30c401baa416c29246', 202, '\x7b226964223a226f72645f303668646633313671317a356e3578647a683664656668747472222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a2272656e6577222c226b696e64223a22646f6d61696e222c226e616d65223a226578616d706c652e636f6d222c22736b75223a22636f6d222c22737570706c696572223a2261636d65222c22706572696f64223a2279656172222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22736572766963655f6964223a227376635f30366864663331366d3579376837713330343030787979673734222c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a22573644474f4c4b3251584b44474f433749324746344b554a3650222c22706572696f645f7374617274223a22323032382d30312d3032222c22706572696f645f656e64223a22323032392d30312d3032222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e3131363632335a227d', false, 'ord_06hdf316q1z5n5xdzh6defhttr', '2027-01-02 17:56:56.116623+00'),
	('N5TZDXEHB3V56FRNQ2UT6XC5PR', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x688b1851aacf76acc15325e0c48854a447b4e1d4c1cd99b8a12fce7ea7efde65', 202, '\x7b226964223a226f72645f30366864663331367339793073353666353477346d3665633634222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227365745f7175616e74697479222c226b696e64223a226c6963656e6365222c226e616d65223a227465616d2e6578616d706c652e636f6d222c22736b75223a226d61696c222c22737570706c696572223a2261636d65222c22706572696f64223a226d6f6e7468222c22706572696f6473223a312c227175616e74697479223a332c2263757272656e6379223a22455552222c226e6574223a22362e3030222c22746178223a22312e3236222c22746f74616c223a22372e3236222c22736572766963655f6964223a227376635f30366864663331366e35783633306a3564637631387239617677222c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a224e35545a44584548423356353646524e51325554365843355052222c22706572696f645f7374617274223a22323032372d30312d3032222c22706572696f645f656e64223a22323032372d30322d3032222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e3133353339375a227d', false, 'ord_06hdf316s9y0s56f54w4m6ec64', '2027-01-02 17:56:56.135397+00'),
	('RHWSK3EA4PET3VKVWFKJ6RXRNS', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x364639fec28cfe5f39077080a57afd2e1b0a6d37818cf520c971156805ce14a2', 201, '\x7b226964223a2274786e5f39222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c226b696e64223a22726566756e64222c227265666572656e6365223a22676f6f6477696c6c222c22616761696e7374223a226f72645f30366864663331366b6e7878333174706773776a6e31766a3867222c226f726465725f6964223a226f72645f30366864663331366b6e7878333174706773776a6e31766a3867222c226465736372697074696f6e223a22526566756e643a205075726368617365206f66206578616d706c652e636f6d222c22616d6f756e74223a22312e3231222c22746178223a22302e3231222c2263757272656e6379223a22455552222c2262616c616e6365223a223133322e3234222c22706f737465645f6174223a22323032372d30312d30325431373a35363a35362e3134383033345a227d', false, NULL, '2027-01-02 17:56:56.148034+00'),
	('JU7SUJ2Q7HBOGO6XL7FN4XL4GP', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x24cc1584d1e3dbd9ed7920463623613927a42e6f8aeb493e4bf4d042063866b3', 202, '\x7b226964223a226f72645f30366864663331367839727a7364376e61656b35773468643638222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227472616e73666572222c226b696e64223a22646f6d61696e222c226e616d65223a22756e66696e69736865642e636f6d222c22736b75223a22636f6d222c22737570706c696572223a2261636d65222c22706572696f64223a2279656172222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22736572766963655f6964223a6e756c6c2c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a224a553753554a32513748424f474f36584c37464e34584c344750222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e3136383335395a227d', false, 'ord_06hdf316x9rzsd7naek5w4hd68', '2027-01-02 17:56:56.168359+00'),
	('DQRTP6HRGLKVCQG3J3KYFSQH27', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x6426f414a5bd7d4430bef4c28d811e8d8b56e450f8872b69bd3340ba78c1657b', 201, '\x7b226964223a22746f705f30366864663331367a3579796e6370667336677672396e66786d222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c2267617465776179223a22706179222c227374617465223a226372656174696e67222c22616d6f756e74223a2232302e3030222c2263757272656e6379223a22455552222c226175746f6d61746963223a66616c73652c22736176655f6d6574686f64223a747275652c227061796d656e745f75726c223a2268747470733a2f2f73686f702e6578616d706c652f7061792f746f705f30366864663331367a3579796e6370667336677672396e66786d222c22657870697265735f6174223a22323032372d30312d30335431363a35363a35362e3138353931335a222c226661696c757265223a6e756c6c2c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e31383436345a222c2266696e69736865645f6174223a6e756c6c7d', false, NULL, '2027-01-02 17:56:56.18464+00'),
	('5HUQBHNRXMJD7AIX4WA37ZYM6K', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\xb8913648edb640f88cd698f3890a6c5ddcc94f22b5e167f61d80b6c5956848e1', 202, '\x7b226964223a227266645f303668646633313737647a367a63326530677a6d6b6164366577222c22746f705f75705f6964223a22746f705f30366864663331367a3579796e6370667336677672396e66786d222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a2270656e64696e67222c22616d6f756e74223a22352e3030222c2263757272656e6379223a22455552222c22637265617465645f6174223a22323032372d30312d30325431373a35363a35362e3234373032345a227d', false, NULL, '2027-01-02 17:56:56.247024+00'),
	('D5VJFE4W4SSEQ5PBMYCKLGO4S3', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x8d892dd2a44d0114d0c7da766a2b9be4d294ab54ceabcf09e5c18c6377b60751', 200, '\x7b226964223a226469735f303668646633316232787a6b78336277713262616e616a796467222c226b696e64223a2273746174656d656e745f756e6b6e6f776e5f746f5f7573222c227375626a656374223a226c696e652031206f6620392e303020455552222c22757073747265616d223a2261636d65222c2261745f7269736b223a22392e3030222c2273756d6d617279223a2261636d652073746174657320392e30302045555220666f722073747261792e636f6d2c207768696368206973206e6f7420696e206f757220626f6f6b732e204e6f20637573746f6d65722077617320636861726765643a20697420697320756e62696c6c656420636f73742e222c226e6578745f73746570223a2254616b6520697420757020776974682061636d652e205468697320636c656172732069662061206c617465722073746174656d656e7420636f7272656374732069743b206f7468657277697365207265736f6c76652069742e222c2265766964656e6365223a7b226461746564223a22323032372d30312d30325430303a30303a30305a222c22746865697273223a22392e303020455552227d2c2263757272656e6379223a22455552222c227374617465223a226f70656e222c227261697365645f6174223a22323032372d30312d30325431373a35363a35372e3133363635335a222c22636c6f7365645f6174223a6e756c6c2c226e6f746573223a5b7b226174223a22323032372d30312d30325431373a35363a35372e3330313932325a222c226163746f72223a226170693a73686f7020286b65795f30366864663331347739746b7a347276346a357935333139357729222c226e6f7465223a2241736b65642074686520737570706c6965722e227d5d7d', false, NULL, '2027-01-02 17:56:57.301922+00'),
	('J5S24FBUAFG6Z7NTW5BPQG5YJL', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x39871cbbc82bb054d025de2da5b336cc7d833eb4fa059622a3de96c53921478f', 200, '\x7b226e6f77223a22323032372d30312d30355431323a30303a30305a227d', false, NULL, '2027-01-02 17:56:57.321031+00'),
	('3NGXMDWGRH6P5I7VLHC2MKBSF4', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x1128d0662db62e7763f48f76f4efee79ade5255ee29bd70dac12935aa7cf5338', 200, '\x7b226964223a227768655f30366864663331356378763462343872363468656d6664647372222c2275726c223a22687474703a2f2f3132372e302e302e313a3431383237222c226465736372697074696f6e223a22222c226576656e745f7479706573223a5b226f726465722e6661696c6564225d2c22636f6e63757272656e6379223a33322c227369676e6174757265223a227631222c227374617465223a2264697361626c6564222c2264697361626c65645f726561736f6e223a22616e206f70657261746f722064697361626c6564206974222c226661696c696e675f73696e6365223a22323032372d30312d30325431373a35363a35362e3231363131325a222c227265636f766572696e67223a66616c73652c22637265617465645f6174223a22323032372d30312d30325431373a35363a35352e3738333034385a227d', false, NULL, '2027-01-05 12:00:00.098324+00'),
	('R33BSN2KUGGOB2LKLPJTEBI64V', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x221f28126b463b2c8a12d89cf8b926db488dee287c3bbf34bba3639cb43067a5', 200, '\x7b2273636f7065223a22737570706c6965723a61636d65222c227061757365645f6174223a22323032372d30312d30355431323a30303a30302e31303333375a222c226163746f72223a226170693a73686f7020286b65795f30366864663331347739746b7a347276346a357935333139357729222c22726561736f6e223a226d61696e74656e616e6365227d', false, NULL, '2027-01-05 12:00:00.10337+00'),
	('left-queued', 'cli_06hdf314w5tnddqa6v8n8tfx40', '\x2feecca4ff88600751bc04bcc6471992d5b82a5029f239e23ab54c2aa8b88a4f', 202, '\x7b226964223a226f72645f303668646633316276357634393374647039616a386b65707972222c22637573746f6d65725f6964223a226375735f3036686466333135617876686635643771377065353362317763222c227374617465223a22717565756564222c22616374696f6e223a227075726368617365222c226b696e64223a22646f6d61696e222c226e616d65223a226c6566742d7175657565642e636f6d222c22736b75223a22636f6d222c22737570706c696572223a2261636d65222c22706572696f64223a2279656172222c22706572696f6473223a312c227175616e74697479223a312c2263757272656e6379223a22455552222c226e6574223a2231322e3030222c22746178223a22322e3532222c22746f74616c223a2231342e3532222c22736572766963655f6964223a6e756c6c2c226661696c757265223a6e756c6c2c226964656d706f74656e63795f6b6579223a226c6566742d717565756564222c22637265617465645f6174223a22323032372d30312d30355431323a30303a30302e3130363434335a227d', false, 'ord_06hdf31bv5v493tdp9aj8kepyr', '2027-01-05 12:00:00.106443+00');


INSERT INTO public.imported_rows (sort, external_id, bare_id, made, facts, imported_at) VALUES
	('balances', 'old-1', 'old-1', 'cus_06hdf315pnz259tcweye0jz84w', '{"balance":"30.00 EUR","name":"Earlier Ltd","tax_rate":"0"}', '2027-01-02 17:56:55.861478+00'),
	('services', 'old-s1', 'old-s1', 'svc_06hdf3160sspf872f554bn23gr', '{"auto_renew":"true","billing_day":"2","customer":"old-1","name":"imported.com","paid_through":"2027-07-02","quantity":"1","resource_id":"","sku":"com"}', '2027-01-02 17:56:55.938817+00');


INSERT INTO public.inbox_cursors (supplier, listed_through) VALUES
	('acme', '2027-01-02 17:56:57.151011+00');


INSERT INTO public.installation (only_row, stamped, sandbox, time_zone, clock_ahead_us, data_key) VALUES
	(true, true, true, 'UTC', 237782678126, '\xf3e39e221a0ba7fb6b21c56d40e661ed048945e13240002bf815b18f5a6428ba3a6748f90c3ba000b04cee5ad27ea70dfa08024caef538be71d54917');


INSERT INTO public.inventory_runs (supplier, run) VALUES
	('acme', 2);


INSERT INTO public.job_runs (name, started_at, succeeded_at, failure) VALUES
	('prune_receipts', '2027-01-02 17:56:57.144538+00', '2027-01-02 17:56:57.148804+00', ''),
	('assign_messages', '2027-01-02 17:56:57.145797+00', '2027-01-02 17:56:57.159039+00', ''),
	('prune_events', '2027-01-02 17:56:57.145813+00', '2027-01-02 17:56:57.179977+00', ''),
	('probe_suppliers', '2027-01-02 17:56:57.145747+00', '2027-01-02 17:56:57.197662+00', ''),
	('review_services', '2027-01-02 17:56:57.145703+00', '2027-01-02 17:56:57.207635+00', ''),
	('top_up_low_wallets', '2027-01-02 17:56:57.145367+00', '2027-01-02 17:56:57.207335+00', ''),
	('top_up_for_renewals', '2027-01-02 17:56:57.145481+00', '2027-01-02 17:56:57.211483+00', ''),
	('poll_messages', '2027-01-02 17:56:57.145771+00', '2027-01-02 17:56:57.216794+00', ''),
	('match_acme', '2027-01-02 17:56:57.144961+00', NULL, 'another statement of acme is being matched; try again shortly'),
	('count_daily_figures', '2027-01-02 17:56:57.144907+00', '2027-01-02 17:56:57.216617+00', ''),
	('prune_sessions', '2027-01-02 17:56:57.145428+00', '2027-01-02 17:56:57.211446+00', ''),
	('prune_quotes', '2027-01-02 17:56:57.145553+00', '2027-01-02 17:56:57.218874+00', ''),
	('forecast_renewals', '2027-01-02 17:56:57.145659+00', '2027-01-02 17:56:57.267157+00', ''),
	('read_gateway_notices', '2027-01-02 17:56:57.14508+00', '2027-01-02 17:56:57.299151+00', ''),
	('match_pay', '2027-01-02 17:56:57.145019+00', '2027-01-02 17:56:57.299729+00', ''),
	('inventory_acme', '2027-01-02 17:56:57.145233+00', '2027-01-02 17:56:57.301377+00', ''),
	('check_books', '2027-01-02 17:56:57.145571+00', '2027-01-02 17:56:57.332043+00', '');


INSERT INTO public.ledger_entries (transaction_id, account, currency, amount) VALUES
	(1, 'wallet', 'EUR', 200),
	(1, 'cash', 'EUR', -200),
	(2, 'wallet', 'EUR', 30),
	(2, 'opening_balances', 'EUR', -30),
	(3, 'wallet', 'EUR', -14.52),
	(3, 'revenue', 'EUR', 12),
	(3, 'tax', 'EUR', 2.52),
	(3, 'supplier_cost', 'EUR', -8),
	(3, 'supplier_payable', 'EUR', 8),
	(4, 'wallet', 'EUR', -14.52),
	(4, 'revenue', 'EUR', 12),
	(4, 'tax', 'EUR', 2.52),
	(4, 'supplier_cost', 'EUR', -8),
	(4, 'supplier_payable', 'EUR', 8),
	(5, 'wallet', 'EUR', -14.52),
	(5, 'revenue', 'EUR', 12),
	(5, 'tax', 'EUR', 2.52),
	(5, 'supplier_cost', 'EUR', -8),
	(5, 'supplier_payable', 'EUR', 8),
	(6, 'wallet', 'EUR', -3.63),
	(6, 'revenue', 'EUR', 3),
	(6, 'tax', 'EUR', 0.63),
	(6, 'supplier_cost', 'EUR', -1),
	(6, 'supplier_payable', 'EUR', 1),
	(7, 'wallet', 'EUR', -14.52),
	(7, 'revenue', 'EUR', 12),
	(7, 'tax', 'EUR', 2.52),
	(7, 'supplier_cost', 'EUR', -8),
	(7, 'supplier_payable', 'EUR', 8),
	(8, 'wallet', 'EUR', -7.26),
	(8, 'revenue', 'EUR', 6),
	(8, 'tax', 'EUR', 1.26),
	(8, 'supplier_cost', 'EUR', -4),
	(8, 'supplier_payable', 'EUR', 4),
	(9, 'wallet', 'EUR', 1.21),
	(9, 'revenue', 'EUR', -1),
	(9, 'tax', 'EUR', -0.21),
	(10, 'wallet', 'EUR', 20),
	(10, 'cash', 'EUR', -20),
	(11, 'gateway_fees', 'EUR', -1),
	(11, 'cash', 'EUR', 1);


INSERT INTO public.ledger_transactions (id, customer_id, kind, reference, order_id, description, currency, amount, tax, balance, posted_at, against) VALUES
	(1, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'credit', '4EASJZFMVUNZMCEI3YJOG4PJUJ', NULL, 'Payment received', 'EUR', 200, 0, 200, '2027-01-02 17:56:55.772934+00', ''),
	(2, 'cus_06hdf315pnz259tcweye0jz84w', 'opening', 'old-1', NULL, 'Opening balance', 'EUR', 30, 0, 30, '2027-01-02 17:56:55.861478+00', ''),
	(3, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'charge', 'ord_06hdf3165xxd1bry11ytenydsm', 'ord_06hdf3165xxd1bry11ytenydsm', 'Transfer of echo-error.com', 'EUR', -14.52, -2.52, 185.48, '2027-01-02 17:56:56.075772+00', ''),
	(4, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'charge', 'ord_06hdf316knxx31tpgswjn1vj8g', 'ord_06hdf316knxx31tpgswjn1vj8g', 'Purchase of example.com', 'EUR', -14.52, -2.52, 170.96, '2027-01-02 17:56:56.097614+00', ''),
	(5, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'charge', 'ord_06hdf316mnyw5ef60svkymhmh8', 'ord_06hdf316mnyw5ef60svkymhmh8', 'Purchase of team.example.com', 'EUR', -14.52, -2.52, 156.44, '2027-01-02 17:56:56.105459+00', ''),
	(6, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'charge', 'ord_06hdf316nsvrb3kst2nd3j97qr', 'ord_06hdf316nsvrb3kst2nd3j97qr', 'Purchase of +447700900123', 'EUR', -3.63, -0.63, 152.81, '2027-01-02 17:56:56.113351+00', ''),
	(7, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'charge', 'ord_06hdf316q1z5n5xdzh6defhttr', 'ord_06hdf316q1z5n5xdzh6defhttr', 'Renewal of example.com', 'EUR', -14.52, -2.52, 138.29, '2027-01-02 17:56:56.130204+00', ''),
	(8, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'charge', 'ord_06hdf316s9y0s56f54w4m6ec64', 'ord_06hdf316s9y0s56f54w4m6ec64', 'Seat change for team.example.com', 'EUR', -7.26, -1.26, 131.03, '2027-01-02 17:56:56.143274+00', ''),
	(9, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'refund', 'goodwill', 'ord_06hdf316knxx31tpgswjn1vj8g', 'Refund: Purchase of example.com', 'EUR', 1.21, 0.21, 132.24, '2027-01-02 17:56:56.148034+00', 'ord_06hdf316knxx31tpgswjn1vj8g'),
	(10, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'credit', 'pay:pi_2', NULL, 'Top-up', 'EUR', 20, 0, 152.24, '2027-01-02 17:56:56.225873+00', ''),
	(11, 'cus_06hdf315axvhf5d7q7pe53b1wc', 'gateway_fee', 'pay:pi_2', NULL, 'Gateway fee', 'EUR', 0, 0, 152.24, '2027-01-02 17:56:56.225873+00', '');


INSERT INTO public.messages (id, supplier, supplier_id, number, sealed, received_at, dated, waiting, service_id) VALUES
	('sms_06hdf316vnyyb364ba20khq0rm', 'acme', 'sms_eez2cplh_23', '+447700900123', '\x0ae6eff6ce8bf61b63d37a1d0ef4640724d0e1121fe28c5fc12a563f57265cc1aabd0e0e9e626e401ca292c0bb6e09c3b67b3da440982aed112aa20c99607fe40f089b', '2027-01-02 17:56:56.156391+00', true, false, 'svc_06hdf316p5w0bekx156p15n2tw');


INSERT INTO public.operator_sessions (hash, operator_id, created_at, seen_at, ended) VALUES
	('\x86f61e72c9ee7c39dc05eeaddda8a7a858cd973187bc6fbf44c3377719550186', 'opr_06hdf317t5vmh2qdzgvs95n7e4', '2027-01-02 17:56:56.603701+00', '2027-01-02 17:56:56.603701+00', false);


INSERT INTO public.operators (id, name, role, password_hash, created_at, revoked_at) VALUES
	('opr_06hdf317t5vmh2qdzgvs95n7e4', 'operator', 'admin', '$argon2id$v=19$m=19456,t=2,p=1$SjZIWlJCRTc3VEhHWTM0T0VYUU4yTEhOQlg$6FHTMLSQ2f1WVOWyIXqSTCM8Xb2PbcIEYoMDEceumC8', '2027-01-02 17:56:56.314364+00', NULL);


INSERT INTO public.order_steps (order_id, id, at, kind, outcome, code, message, actor, state) OVERRIDING SYSTEM VALUE VALUES
	('ord_06hdf3163hrenaeqfts88cvm40', 1, '2027-01-02 17:56:55.972624+00', 'attempt', '', '', 'under key 6YW6MUNWFK2LS3JC75LATMRJWU', '', 'sending'),
	('ord_06hdf3163hrenaeqfts88cvm40', 2, '2027-01-02 17:56:55.976674+00', 'reply', 'refused', 'invalid_request', 'the supplier''s message is withheld, because it quotes a secret or a contact detail', '', 'failed'),
	('ord_06hdf3165xxd1bry11ytenydsm', 3, '2027-01-02 17:56:55.984991+00', 'attempt', '', '', 'under key 2GO7GJZMGYMWLSG5P4LL6PJGWK', '', 'sending'),
	('ord_06hdf3165xxd1bry11ytenydsm', 4, '2027-01-02 17:56:55.987131+00', 'reply', 'unknown', 'invalid_request', 'the supplier''s message is withheld, because it quotes a secret or a contact detail', '', 'in_doubt'),
	('ord_06hdf3165xxd1bry11ytenydsm', 5, '2027-01-02 17:56:56.072526+00', 'look_up', 'absent', '', '', '', 'in_doubt'),
	('ord_06hdf3165xxd1bry11ytenydsm', 6, '2027-01-02 17:56:56.073613+00', 'attempt', '', '', 'again, under the same key 2GO7GJZMGYMWLSG5P4LL6PJGWK', '', 'in_doubt'),
	('ord_06hdf3165xxd1bry11ytenydsm', 7, '2027-01-02 17:56:56.075772+00', 'reply', 'fulfilled', '', '', '', 'fulfilled'),
	('ord_06hdf316knxx31tpgswjn1vj8g', 8, '2027-01-02 17:56:56.095276+00', 'attempt', '', '', 'under key CD4RUCCBW77ZTCGRNEYTUJJLUB', '', 'sending'),
	('ord_06hdf316knxx31tpgswjn1vj8g', 9, '2027-01-02 17:56:56.097614+00', 'reply', 'fulfilled', '', '', '', 'fulfilled'),
	('ord_06hdf316mnyw5ef60svkymhmh8', 10, '2027-01-02 17:56:56.102969+00', 'attempt', '', '', 'under key 5OEBAXQIWYGI755KXF7M4L6WNY', '', 'sending'),
	('ord_06hdf316mnyw5ef60svkymhmh8', 11, '2027-01-02 17:56:56.105459+00', 'reply', 'fulfilled', '', '', '', 'fulfilled'),
	('ord_06hdf316nsvrb3kst2nd3j97qr', 12, '2027-01-02 17:56:56.111528+00', 'attempt', '', '', 'under key PC3HLM344R233U6UGQQJEZ3CAQ', '', 'sending'),
	('ord_06hdf316nsvrb3kst2nd3j97qr', 13, '2027-01-02 17:56:56.113351+00', 'reply', 'fulfilled', '', '', '', 'fulfilled'),
	('ord_06hdf316q1z5n5xdzh6defhttr', 14, '2027-01-02 17:56:56.126534+00', 'inspection', 'seen', '', '', '', 'queued'),
	('ord_06hdf316q1z5n5xdzh6defhttr', 15, '2027-01-02 17:56:56.128079+00', 'attempt', '', '', 'under key U7F7LOUFEMBLRQVOHIQG6PNXVO', '', 'sending'),
	('ord_06hdf316q1z5n5xdzh6defhttr', 16, '2027-01-02 17:56:56.130204+00', 'reply', 'fulfilled', '', '', '', 'fulfilled'),
	('ord_06hdf316s9y0s56f54w4m6ec64', 17, '2027-01-02 17:56:56.140589+00', 'attempt', '', '', 'under key 6TOEJGTLWCVXNZGNKOMOL2XTMZ', '', 'sending'),
	('ord_06hdf316s9y0s56f54w4m6ec64', 18, '2027-01-02 17:56:56.143274+00', 'reply', 'fulfilled', '', '', '', 'fulfilled'),
	('ord_06hdf316knxx31tpgswjn1vj8g', 19, '2027-01-02 17:56:56.148034+00', 'decision', '', 'refund', '1.21 EUR: it was slow', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'fulfilled'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 20, '2027-01-02 17:56:56.174523+00', 'attempt', '', '', 'under key BV32U32DF3AERGLE2HHGV5GE52', '', 'sending'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 21, '2027-01-02 17:56:56.178417+00', 'reply', 'pending', '', '', '', 'pending'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 22, '2027-01-02 17:56:56.178097+00', 'webhook', '', 'order.pending', 'msg_eez2cplh_26', '', 'pending'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 23, '2027-01-02 17:56:56.273171+00', 'look_up', 'pending', '', '', '', 'pending'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 24, '2027-01-02 17:56:56.422836+00', 'look_up', 'pending', '', '', '', 'pending'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 25, '2027-01-02 17:56:56.672057+00', 'look_up', 'pending', '', '', '', 'pending'),
	('ord_06hdf316x9rzsd7naek5w4hd68', 26, '2027-01-02 17:56:57.242061+00', 'look_up', 'pending', '', '', '', 'pending');


INSERT INTO public.orders (id, customer_id, service_id, idempotency_key, automatic, action, kind, name, sku, supplier, period, periods, quantity, period_start, period_end, currency, net, tax, request, details, created_at, state, failure_code, failure_message, supplier_order_id, cost, cost_currency, late, needs_consent, doubted_at, finished_at, progress, attempt, claimed, claimed_at, prompted, due_at) VALUES
	('ord_06hdf3163hrenaeqfts88cvm40', 'cus_06hdf315axvhf5d7q7pe53b1wc', NULL, 'J4XPVPCTYVFRQ77CQD2EQYW7EE', false, 'transfer', 'domain', 'echo-refusal.com', 'com', 'acme', 'year', 1, 1, NULL, NULL, 'EUR', 12, 2.52, '{"sku":"com","max_cost":{"amount":"12.00","currency":"EUR"}}', '\x92c609baeb6bf1d856c0c142d8f32b4cde927ea422a6b5ba0b651d3071c1ec297268b34afd78384795765ef1d3df517c343211cf979e33e426f74ed1d3dca859df43a3ad264b9631f180aee95b945d6afee603d5898270788677e243af44aff755c48aa47da9e38064827fa585f0ed4727e23f2a0e0fb73d3bd62e1739a8974b477b30699ca2af46bc8792c07d592c456379490636b87d0bdb2ca6e0f73efe0d48c8f15de5e7aff3e937a03db594d8d7973c2953e6953b449f9650f875ae834083a8fd0a7120ea5e8394d9b179b19a6d1500e3d748d0feb63aa57ff5aa095c0be08e8c404cd6f023ece4dcc98d1dc918', '2027-01-02 17:56:55.957883+00', 'failed', 'invalid_request', 'the supplier''s message is withheld, because it quotes a secret or a contact detail', '', NULL, '', '', false, NULL, '2027-01-02 17:56:55.976674+00', '{"key":"6YW6MUNWFK2LS3JC75LATMRJWU"}', 2, false, '2027-01-02 17:56:55.972625+00', false, NULL),
	('ord_06hdf3165xxd1bry11ytenydsm', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'svc_06hdf316hhspfdnqh11rq7hnqm', 'LIIWIYWZFIKG5XVNDU6MJE4W6K', false, 'transfer', 'domain', 'echo-error.com', 'com', 'acme', 'year', 1, 1, '2027-01-02', '2028-01-02', 'EUR', 12, 2.52, '{"sku":"com","max_cost":{"amount":"12.00","currency":"EUR"}}', '\xda94dca79d6a7cc8029538104f0fe28d0045b5a01690062126a601d1757d65ea0285562ddfe5a1de775c055c7a1239762f8a9bddf2466a51154459661bd01c9a0c409bcdf390fd7ddd8e2276dbdee8f1e1ece8e21a03266714519a4932f92e1885d0fe5a12dca84a88f7613150b42d896526e0521a95e4efd45eb9bdd466cc238019b4f35d7cd553779a5b6e6875278a1cb34f5b82d6a898853e3ac27db209cbaa49b066f7cf36e259cdf268994665d74b924974adf8d8b2fc3a9f19a8b6e0191fe7f4636a4f8e5272466b46121195d3947bae840765cd6044a9200fe3640c23840041027873c26d0962b40da4823c3a', '2027-01-02 17:56:55.982529+00', 'fulfilled', '', '', 'so_eez2cplh_1', 8, 'EUR', '', false, '2027-01-02 17:56:55.987131+00', '2027-01-02 17:56:56.075772+00', '{"key":"2GO7GJZMGYMWLSG5P4LL6PJGWK"}', 6, false, '2027-01-02 17:56:56.073614+00', false, NULL),
	('ord_06hdf316knxx31tpgswjn1vj8g', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'svc_06hdf316m5y7h7q30400xyyg74', 'JXH7URR5UGSXSSOHHDCYESBCUD', false, 'purchase', 'domain', 'example.com', 'com', 'acme', 'year', 1, 1, '2027-01-02', '2028-01-02', 'EUR', 12, 2.52, '{"sku":"com","max_cost":{"amount":"12.00","currency":"EUR"}}', '\x56c3c1eb0f89095aa86a96a2cb94454f3088a0d9e3e1370977fd3e450210ff67d5abf716c7a01507efa8fe0d95b1edee32c6cd9e5cb9c1948e2b74d6977556bdc49a4411a4eec860cd98e1d12ef0bbcc3496015c9f099f2d8052c386aaccc04f3afb3ca27df1e7cc069d2d4bebe48937235eeeb4884cacaab5f39826fffd759ca306e28bcf431f14eae05e62b2c54e73d21a875c7fb7f204b4c7d8e3e35d9078fd9d494a6d7d2ab9e5663b7fd901fa137f06f7f79f55a0d6c1c1ed1b4d5a4a093e3c0eb80b07b4bd86c1c92fa002c58fe7be7ae55377b3164b666f290aa3273ddb43222a1af38b90509cce098a3e5e98', '2027-01-02 17:56:56.092081+00', 'fulfilled', '', '', 'so_eez2cplh_5', 8, 'EUR', '', false, NULL, '2027-01-02 17:56:56.097614+00', '{"key":"CD4RUCCBW77ZTCGRNEYTUJJLUB"}', 2, false, '2027-01-02 17:56:56.095277+00', false, NULL),
	('ord_06hdf316mnyw5ef60svkymhmh8', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'svc_06hdf316n5x630j5dcv18r9avw', '3YZHZKSQIWTO57ZYF5P3YXE2X5', false, 'purchase', 'licence', 'team.example.com', 'mail', 'acme', 'month', 1, 2, '2027-01-02', '2027-02-02', 'EUR', 12, 2.52, '{"sku":"mail","max_cost":{"amount":"12.00","currency":"EUR"}}', '\x6fe93d0323d2af2e5840bd676cd21ae19de9b5bc0d646843ed65e086bd07b2877f6797a9a8992d826e8479db0214e81a78dc2a378c80c9528555c0559b55ab7c4c052d226ee10849d16cdcb6c03ab34cc11a7b6fa4b09a5b9d008d70ae48ce619b02777ebdccbeb71b3c3860effbfd7176ed6e2acfde80362af8781fca34d5620bb6880806b480c89a73f986a7d66d6c486afb18811d8da01af86c46b3d2bd7060710293f5d9d49ff07619fedf7c7e36bd63d1acf9ab453e1130d08c2736bff534e0e633425e9dca7fe061433983edd038c42d4f138a2bff41fdfcf31cf646342e73b1ca4ad9fed0a50f8a5c9e', '2027-01-02 17:56:56.101083+00', 'fulfilled', '', '', 'so_eez2cplh_9', 8, 'EUR', '', false, NULL, '2027-01-02 17:56:56.105459+00', '{"key":"5OEBAXQIWYGI755KXF7M4L6WNY"}', 2, false, '2027-01-02 17:56:56.102969+00', false, NULL),
	('ord_06hdf316nsvrb3kst2nd3j97qr', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'svc_06hdf316p5w0bekx156p15n2tw', '4C7WKJPFTDOD7UAXMSXV3DJY2J', false, 'purchase', 'number', '+447700900123', 'gb', 'acme', 'month', 1, 1, '2027-01-02', '2027-02-02', 'EUR', 3, 0.63, '{"sku":"gb","max_cost":{"amount":"3.00","currency":"EUR"}}', NULL, '2027-01-02 17:56:56.108734+00', 'fulfilled', '', '', 'so_eez2cplh_13', 1, 'EUR', '', false, NULL, '2027-01-02 17:56:56.113351+00', '{"key":"PC3HLM344R233U6UGQQJEZ3CAQ"}', 2, false, '2027-01-02 17:56:56.111529+00', false, NULL),
	('ord_06hdf316q1z5n5xdzh6defhttr', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'svc_06hdf316m5y7h7q30400xyyg74', 'W6DGOLK2QXKDGOC7I2GF4KUJ6P', false, 'renew', 'domain', 'example.com', 'com', 'acme', 'year', 1, 1, '2028-01-02', '2029-01-02', 'EUR', 12, 2.52, '{"sku":"com","max_cost":{"amount":"12.00","currency":"EUR"},"resource_id":"res_eez2cplh_6","current_quantity":1,"current_expiry":"2028-01-02T17:56:56Z"}', NULL, '2027-01-02 17:56:56.116623+00', 'fulfilled', '', '', 'so_eez2cplh_17', 8, 'EUR', '', false, NULL, '2027-01-02 17:56:56.130204+00', '{"key":"U7F7LOUFEMBLRQVOHIQG6PNXVO"}', 4, false, '2027-01-02 17:56:56.128079+00', false, NULL),
	('ord_06hdf316s9y0s56f54w4m6ec64', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'svc_06hdf316n5x630j5dcv18r9avw', 'N5TZDXEHB3V56FRNQ2UT6XC5PR', false, 'set_quantity', 'licence', 'team.example.com', 'mail', 'acme', 'month', 1, 3, '2027-01-02', '2027-02-02', 'EUR', 6, 1.26, '{"sku":"mail","max_cost":{"amount":"6.00","currency":"EUR"},"resource_id":"res_eez2cplh_10","current_quantity":2,"current_expiry":"2027-02-02T17:56:56Z","period_nets":["6"]}', NULL, '2027-01-02 17:56:56.135397+00', 'fulfilled', '', '', 'so_eez2cplh_20', 4, 'EUR', '', false, NULL, '2027-01-02 17:56:56.143274+00', '{"key":"6TOEJGTLWCVXNZGNKOMOL2XTMZ"}', 2, false, '2027-01-02 17:56:56.14059+00', false, NULL),
	('ord_06hdf316x9rzsd7naek5w4hd68', 'cus_06hdf315axvhf5d7q7pe53b1wc', NULL, 'JU7SUJ2Q7HBOGO6XL7FN4XL4GP', false, 'transfer', 'domain', 'unfinished.com', 'com', 'acme', 'year', 1, 1, NULL, NULL, 'EUR', 12, 2.52, '{"sku":"com","max_cost":{"amount":"12.00","currency":"EUR"}}', '\x0ecb7e1e068503e2b431941874c3ce7757bc2404827bb25dde6ac585bd11bc39e3bc1d9ef6b9df8f7d11162776e876d3717c9bfb4c71df3abec2576893f6d8c890fc77bd0c6f6eb3a35405f3a206dd6843bc26a708acd0ce917e227824c2dc7f20f38af22635f1b6ac35621363d08b4c813b9cd34ad35883b8656e03b9ec05bbe90390e4bf9192afb0cd919355326ee660a3950a285d3928f4cdc629a81e5e920980f64eaf0d2c8b0889b10f55aa3769f0657c8bac684ac480fdf9c13024eeccd9154070d8c1e8a3a0219f501c0b566388269e35f835ddcab9eb72dce3b6b1091167ee8a399f4d5f6c48b005e8ff860d07b23e04dde55336d104e4b4fcfe453540f5ef05927d9702488b664a5c8a8929', '2027-01-02 17:56:56.168359+00', 'pending', '', '', 'so_eez2cplh_25', NULL, '', '', false, NULL, NULL, '{"call":"read","since":"2027-01-02T17:56:56.170126452Z","key":"BV32U32DF3AERGLE2HHGV5GE52","first_sent_at":"2027-01-02T17:56:56.174524002Z","deadline":"2027-01-02T17:57:26.174524002Z","rounds":1,"key_sent_at":"2027-01-02T17:56:56.174524002Z","doubt_until":"2027-01-02T17:57:26.174524002Z","read_only":true,"tries":5}', 10, false, '2027-01-02 17:56:57.195686+00', false, '2027-01-02 17:56:58.180306+00'),
	('ord_06hdf31bv5v493tdp9aj8kepyr', 'cus_06hdf315axvhf5d7q7pe53b1wc', NULL, 'left-queued', false, 'purchase', 'domain', 'left-queued.com', 'com', 'acme', 'year', 1, 1, NULL, NULL, 'EUR', 12, 2.52, '{"sku":"com","max_cost":{"amount":"12.00","currency":"EUR"}}', '\x53b1ad72a92e9a3e5dc05a994a9899c5432ceb2f8e1863afe72b5456c502120d007bb941973710bfb77e8833184d5e9c5876d67a12b3987c60f40ac1a448168873f46dc0ab81d902a78e72cdfc71b14a04811b6d6f6c18dbf2386476d433f99d5f9647821a16171df9b9f466ed965530a6be89c6b73f8b4d249273848ccffc26c1a2cf1f4d5974115b2cc78ec8844890ae716084430cf75b004d8adafb430ec577ad65b793760666e2d43c3eca5396167e880b326871ad8983e451c3fbbb1b525c53f4f796fb3c9f77c0fee291f8c3d7fc95c5fc8637f9c1df65c77b26dcbf45eced1d83cc5231b04c13395b440a4fc3', '2027-01-05 12:00:00.106443+00', 'queued', '', '', '', NULL, '', '', false, NULL, NULL, '{"call":"send","since":"2027-01-02T17:56:57.433406588Z","key":"4X4CR4FJW7MJ3KS2AXURBO75U4"}', 0, false, NULL, false, '9999-01-01 00:00:00+00');


INSERT INTO public.pauses (scope, paused_at, actor, reason) VALUES
	('supplier:acme', '2027-01-05 12:00:00.10337+00', 'api:shop (key_06hdf314w9tkz4rv4j5y53195w)', 'maintenance');


INSERT INTO public.payment_facts (number, gateway, kind, gateway_id, amount, currency, payment, reference, note, recorded_at, top_up_id, posted) OVERRIDING SYSTEM VALUE VALUES
	(1, 'pay', 'payment', 'pi_2', 20, 'EUR', 'pi_2', '', '', '2027-01-02 17:56:56.225873+00', 'top_06hdf316z5yyncpfs6gvr9nfxm', 20),
	(2, 'pay', 'fee', 'pi_2', 1, 'EUR', 'pi_2', '', '', '2027-01-02 17:56:56.225873+00', 'top_06hdf316z5yyncpfs6gvr9nfxm', 0);


INSERT INTO public.prices (sku, currency, purchase, renewal, transfer) VALUES
	('com', 'EUR', 12, 12, 12),
	('gb', 'EUR', 3, 3, 3),
	('mail', 'EUR', 6, 6, 6);


INSERT INTO public.products (sku, kind, supplier, supplier_sku, period, tld, country, max_cost, cost_currency, reduction_days, on_sale) VALUES
	('com', 'domain', 'acme', 'com', 'year', 'com', '', NULL, '', 7, true),
	('gb', 'number', 'acme', 'gb', 'month', '', 'GB', NULL, '', 7, true),
	('mail', 'licence', 'acme', 'mail', 'month', '', '', NULL, '', 7, true);


INSERT INTO public.quotes (id, customer_id, sku, action, name, periods, quantity, currency, net, tax, expires_at) VALUES
	('quo_06hdf316k5wjh5s7vrsmp1qkmr', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'com', 'purchase', 'example.com', 1, 1, 'EUR', 12, 2.52, '2027-01-02 18:11:56.089214+00');


INSERT INTO public.river_migration (line, version, created_at) VALUES
	('main', 1, '2027-01-02 17:56:55.31532+00'),
	('main', 2, '2027-01-02 17:56:55.321723+00'),
	('main', 3, '2027-01-02 17:56:55.335673+00'),
	('main', 4, '2027-01-02 17:56:55.337608+00'),
	('main', 5, '2027-01-02 17:56:55.342967+00'),
	('main', 6, '2027-01-02 17:56:55.35528+00'),
	('main', 7, '2027-01-02 17:56:55.359039+00'),
	('main', 8, '2027-01-02 17:56:55.367857+00');


INSERT INTO public.river_queue (name, created_at, metadata, paused_at, updated_at) VALUES
	('default', '2027-01-02 17:56:55.740683+00', '{}', NULL, '2027-01-02 17:56:55.740683+00');


INSERT INTO public.services (id, customer_id, kind, name, sku, supplier, resource_id, state, quantity, scheduled_quantity, currency, price, period, billing_day, paid_through, auto_renew, expires_at, created_at, ended_at, cancel_at_period_end, billing_hold, waiting_for, amount_due, lost_on, standing, review_at) VALUES
	('svc_06hdf3160sspf872f554bn23gr', 'cus_06hdf315pnz259tcweye0jz84w', 'domain', 'imported.com', 'com', 'acme', '', 'active', 1, 0, 'EUR', NULL, 'year', 2, '2027-07-02', true, NULL, '2027-01-02 17:56:55.938817+00', NULL, false, '', '', 0, '2027-07-02', '{}', '2027-06-02 00:00:00+00'),
	('svc_06hdf316n5x630j5dcv18r9avw', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'licence', 'team.example.com', 'mail', 'acme', 'res_eez2cplh_10', 'active', 3, 0, 'EUR', NULL, 'month', 2, '2027-02-02', true, '2027-02-02 17:56:56+00', '2027-01-02 17:56:56.105459+00', NULL, false, '', '', 0, '2027-01-09', '{}', '2027-01-26 00:00:00+00'),
	('svc_06hdf316p5w0bekx156p15n2tw', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'number', '+447700900123', 'gb', 'acme', 'res_eez2cplh_14', 'active', 1, 0, 'EUR', NULL, 'month', 2, '2027-02-02', true, '2027-02-02 17:56:56+00', '2027-01-02 17:56:56.113351+00', NULL, false, '', '', 0, '2027-01-12', '{}', '2027-01-26 00:00:00+00'),
	('svc_06hdf316hhspfdnqh11rq7hnqm', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'domain', 'echo-error.com', 'com', 'acme', 'res_eez2cplh_2', 'active', 1, 0, 'EUR', NULL, 'year', 2, '2028-01-02', true, '2028-01-02 17:56:56+00', '2027-01-02 17:56:56.075772+00', NULL, false, '', '', 0, '2028-01-02', '{}', '2027-12-03 00:00:00+00'),
	('svc_06hdf316m5y7h7q30400xyyg74', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'domain', 'example.com', 'com', 'acme', 'res_eez2cplh_6', 'active', 1, 0, 'EUR', NULL, 'year', 2, '2029-01-02', true, '2029-01-02 17:56:56+00', '2027-01-02 17:56:56.097614+00', NULL, false, '', '', 0, '2029-01-02', '{}', '2028-01-05 12:00:00.062996+00');


INSERT INTO public.sign_in_tries (name, source, tries, since) VALUES
	('operator', 'address 127.0.0.1', 1, '2027-01-02 17:56:56.418219+00'),
	('operator', 'strangers', 1, '2027-01-02 17:56:56.418219+00'),
	('stranger', 'address 127.0.0.1', 1, '2027-01-02 17:56:56.617489+00'),
	('stranger', 'strangers', 1, '2027-01-02 17:56:56.617489+00');


INSERT INTO public.statement_lines (id, statement_id, upstream, adapter_id, file_id, reference, name, action, day_total, currency, original, amount, latest, charged_at, booked_at, corrects, transaction_id, cost, paired_after, class, repeats, alarm, review_until) OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'acme', '', 'line-1', '', 'stray.com', '', false, 'EUR', 9, 9, 9, '2027-01-02 00:00:00+00', '2027-01-02 00:00:00+00', NULL, NULL, NULL, NULL, 'unknown_to_us', NULL, 'statement_unknown_to_us', '2028-02-06 17:56:57.136653+00'),
	(2, 2, 'pay', 'refund re_10', '', 're_10', 'pi_2', 'refund', false, 'EUR', -5, -5, -5, '2027-01-02 17:56:56+00', '2027-01-02 17:56:56+00', NULL, NULL, NULL, NULL, 'unknown_to_us', NULL, 'statement_unknown_to_us', '2028-02-06 17:56:57.189999+00'),
	(3, 2, 'pay', 'payment pi_2', '', 'pi_2', 'pi_2', 'payment', false, 'EUR', 20, 20, 20, '2027-01-02 17:56:56+00', '2027-01-02 17:56:56+00', NULL, 10, 20, '0001-01-01 00:00:00+00', 'unknown_to_us', NULL, '', NULL);


INSERT INTO public.statements (id, upstream, gateway, fetched, covers_from, covers_to, recorded_at) OVERRIDING SYSTEM VALUE VALUES
	(1, 'acme', false, false, '2027-01-01 00:00:00+00', '2027-02-01 00:00:00+00', '2027-01-02 17:56:57.136653+00'),
	(2, 'pay', true, true, '2027-01-02 00:00:00+00', '2027-01-02 17:56:57.159147+00', '2027-01-02 17:56:57.189999+00');


INSERT INTO public.stored_results (name, computed_at, result) VALUES
	('forecast', '2027-01-02 17:56:57.207608+00', 'null'),
	('books', '2027-01-02 17:56:57.197884+00', '[{"invariant":"every ledger transaction sums to zero in each currency","breaches":[]},{"invariant":"each wallet''s balance is the sum of its ledger","breaches":[]},{"invariant":"each wallet''s held amount is the sum of its open holds","breaches":[]},{"invariant":"each order''s hold and debit follow from its state","breaches":[]},{"invariant":"each ledger transaction''s entries agree with it","breaches":[]},{"invariant":"each running balance follows from the one before","breaches":[]},{"invariant":"all of a customer''s money is in their wallet''s currency","breaches":[]},{"invariant":"every hold is for something","breaches":[]},{"invariant":"each paid top-up has its credit, and each refund of one its hold","breaches":[]},{"invariant":"refunds never exceed their charge","breaches":[]},{"invariant":"reversals and payouts never exceed their credit","breaches":[]},{"invariant":"each fulfilled order has its service","breaches":[]},{"invariant":"each service was acquired once, or imported","breaches":[]},{"invariant":"each service''s paid_through follows from its orders","breaches":[]},{"invariant":"no period is paid for twice","breaches":[]},{"invariant":"each order''s outcome has its evidence on record","breaches":[]},{"invariant":"every open top-up, pending refund and live service will be looked at again","breaches":[]},{"invariant":"the event feed has lost nothing","breaches":[]},{"invariant":"idempotency keys answer with real orders","breaches":[]},{"invariant":"every reference leads to a row","breaches":[]},{"invariant":"nothing was posted into a closed period","breaches":[]},{"invariant":"the database''s guards are in place","breaches":[]}]');


INSERT INTO public.supplier_probes (supplier, probed_at, failure, balance, currency, balance_at) VALUES
	('acme', '2027-01-02 17:56:57.148295+00', '', 999963, 'EUR', '2027-01-02 17:56:57.148295+00');


INSERT INTO public.top_up_refunds (id, top_up_id, amount, gateway_key, created_at, asked_at, state, failure, handle, sends) VALUES
	('rfd_06hdf3177dz6zc2e0gzmkad6ew', 'top_06hdf316z5yyncpfs6gvr9nfxm', 5, '32ade332-46d5-4f85-aa65-6abdcd656d03', '2027-01-02 17:56:56.247024+00', '2027-01-02 17:56:56.251948+00', 'pending', '', 're_10', 2);


INSERT INTO public.top_ups (id, customer_id, gateway, amount, currency, automatic, save_method, method, return_url, gateway_key, created_at, state, failure_code, failure_message, handle, page_url, payment, finished_at, asked_at, next_call, sends, attempt, prompts, prompts_read, waiting_since, claimed_until, due_at) VALUES
	('top_06hdf316z5yyncpfs6gvr9nfxm', 'cus_06hdf315axvhf5d7q7pe53b1wc', 'pay', 20, 'EUR', false, true, 'cus_3/pm_4', 'https://shop.example/pay/top_06hdf316z5yyncpfs6gvr9nfxm/status', '2af708dd-266b-49c2-9a75-acbbe7f3094a', '2027-01-02 17:56:56.18464+00', 'paid', '', '', 'cs_1', 'https://checkout.stripe.test/cs_1', 'pi_2', '2027-01-02 17:56:56.225873+00', '2027-01-02 17:56:56.185913+00', 'read', 1, 14, 6, 6, '2027-01-02 17:56:56.251948+00', NULL, '2027-01-02 17:56:57.581933+00');


INSERT INTO public.wallets (customer_id, currency, balance, held, frozen, low_balance, low, posted_at) VALUES
	('cus_06hdf315pnz259tcweye0jz84w', 'EUR', 30, 0, false, NULL, false, '2027-01-02 17:56:55.861478+00'),
	('cus_06hdf315axvhf5d7q7pe53b1wc', 'EUR', 152.24, 34.04, false, NULL, false, '2027-01-02 17:56:56.225873+00');


INSERT INTO public.webhook_deliveries (endpoint_id, event_id, type, state, failures, queued_at, due_at, attempts, test_body) VALUES
	('whe_06hdf315cxv4b48r64hemfddsr', 'evt_06hdf31659xtv9kw7mg6qtx600', 'order.failed', 'pending', 1, '2027-01-02 17:56:56.15181+00', '2027-01-02 17:57:01.806979+00', '[{"at": "2027-01-02T17:56:56.165261438Z", "status": 500, "response": "not today\n", "duration_ms": 0}]', NULL);


INSERT INTO public.webhook_endpoints (id, url, description, event_types, concurrency, scheme, sealed_keys, public_key, state, disabled_reason, disablings, failing_since, last_failed_at, start_position, "position", recover_position, recover_end, recover_since, created_at) VALUES
	('whe_06hdf315cxv4b48r64hemfddsr', 'http://127.0.0.1:41827', '', '{order.failed}', 32, 'v1', '\x7c9fcd2f97a30f7185f21f0f005d135c92fcdab32e08af7bfc827326cd11ca97e710dbee01f084101f481a9cdc8b6915232d01bae3fec0e49be7d5cf7c84498e0f0b86d3cbdfe37572fbaa6bc56ad098e1bebbc48f1c245fc4865530194a60c597d46ca3c6a5ee0ffb7ec1289d0cb7a8b79be6f4e20acf44e48270a3e4608e3a809b99bc753271fd72a3ac63f8562443bc10c06d3f8f84a82b4e488f8ee9460b5cb4180f51df857355fc498d88dd248c5e326ffc6fa350dd1fd52c81c979672e95fe', '', 'disabled', 'an operator disabled it', 1, '2027-01-02 17:56:56.216112+00', '2027-01-02 17:56:56.216112+00', 1, 20, 0, 0, '1970-01-01 00:00:00+00', '2027-01-02 17:56:55.783048+00');


INSERT INTO public.webhook_receipts (upstream, notice_id, received_at) VALUES
	('acme', 'msg_eez2cplh_4', '2027-01-02 17:56:56.076079+00'),
	('acme', 'msg_eez2cplh_8', '2027-01-02 17:56:56.097322+00'),
	('acme', 'msg_eez2cplh_12', '2027-01-02 17:56:56.105262+00'),
	('acme', 'msg_eez2cplh_16', '2027-01-02 17:56:56.113376+00'),
	('acme', 'msg_eez2cplh_19', '2027-01-02 17:56:56.129722+00'),
	('acme', 'msg_eez2cplh_22', '2027-01-02 17:56:56.143193+00'),
	('acme', 'msg_eez2cplh_24', '2027-01-02 17:56:56.157113+00'),
	('acme', 'msg_eez2cplh_26', '2027-01-02 17:56:56.177818+00'),
	('pay', 'evt_5', '2027-01-02 17:56:56.212792+00'),
	('pay', 'evt_8', '2027-01-02 17:56:56.218116+00'),
	('pay', 'evt_9', '2027-01-02 17:56:56.223271+00');


SELECT pg_catalog.setval('public.audit_log_id_seq', 22, true);


SELECT pg_catalog.setval('public.discrepancy_notes_id_seq', 1, true);


SELECT pg_catalog.setval('public.event_arrivals_number_seq', 14, true);


SELECT pg_catalog.setval('public.goose_db_version_id_seq', 18, true);


SELECT pg_catalog.setval('public.inventory_runs_run_seq', 2, true);


SELECT pg_catalog.setval('public.ledger_transactions_id_seq', 11, true);


SELECT pg_catalog.setval('public.order_steps_id_seq', 26, true);


SELECT pg_catalog.setval('public.payment_facts_number_seq', 20, true);


SELECT pg_catalog.setval('public.river_job_id_seq', 17, true);


SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);


SELECT pg_catalog.setval('public.statement_lines_id_seq', 3, true);


SELECT pg_catalog.setval('public.statements_id_seq', 2, true);


ALTER TABLE ONLY public.adoptions
    ADD CONSTRAINT adoptions_pkey PRIMARY KEY (order_id);


ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);


ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.auto_top_ups
    ADD CONSTRAINT auto_top_ups_pkey PRIMARY KEY (customer_id);


ALTER TABLE ONLY public.clients
    ADD CONSTRAINT clients_name_key UNIQUE (name);


ALTER TABLE ONLY public.clients
    ADD CONSTRAINT clients_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.clock_moves
    ADD CONSTRAINT clock_moves_pkey PRIMARY KEY (moved_at);


ALTER TABLE ONLY public.closings
    ADD CONSTRAINT closings_pkey PRIMARY KEY (closed_through);


ALTER TABLE ONLY public.customers
    ADD CONSTRAINT customers_external_id UNIQUE (external_id);


ALTER TABLE ONLY public.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.daily_figures_open
    ADD CONSTRAINT daily_figures_open_pkey PRIMARY KEY (order_id);


ALTER TABLE ONLY public.daily_figures
    ADD CONSTRAINT daily_figures_pkey PRIMARY KEY (day, chart, series);


ALTER TABLE ONLY public.daily_figures_progress
    ADD CONSTRAINT daily_figures_progress_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.discrepancies
    ADD CONSTRAINT discrepancies_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.discrepancy_notes
    ADD CONSTRAINT discrepancy_notes_pkey PRIMARY KEY (discrepancy_id, id);


ALTER TABLE ONLY public.domain_settings
    ADD CONSTRAINT domain_settings_pkey PRIMARY KEY (service_id);


ALTER TABLE ONLY public.event_batches
    ADD CONSTRAINT event_batches_pkey PRIMARY KEY (last_position);


ALTER TABLE ONLY public.event_feed
    ADD CONSTRAINT event_feed_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.event_feed_restores
    ADD CONSTRAINT event_feed_restores_pkey PRIMARY KEY (era);


ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.former_names
    ADD CONSTRAINT former_names_pkey PRIMARY KEY (customer_id, closed_through);


ALTER TABLE ONLY public.gateway_cursors
    ADD CONSTRAINT gateway_cursors_pkey PRIMARY KEY (gateway);


ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (reference);


ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (key, client_id);


ALTER TABLE ONLY public.imported_rows
    ADD CONSTRAINT imported_rows_pkey PRIMARY KEY (bare_id, sort, external_id);


ALTER TABLE ONLY public.inbox_cursors
    ADD CONSTRAINT inbox_cursors_pkey PRIMARY KEY (supplier);


ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.inventory_differences
    ADD CONSTRAINT inventory_differences_pkey PRIMARY KEY (run, kind, subject);


ALTER TABLE ONLY public.inventory_items
    ADD CONSTRAINT inventory_items_pkey PRIMARY KEY (run, resource_id);


ALTER TABLE ONLY public.inventory_runs
    ADD CONSTRAINT inventory_runs_pkey PRIMARY KEY (supplier);


ALTER TABLE ONLY public.job_runs
    ADD CONSTRAINT job_runs_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.ledger_transactions
    ADD CONSTRAINT ledger_reference UNIQUE (reference, kind);


ALTER TABLE ONLY public.ledger_transactions
    ADD CONSTRAINT ledger_transactions_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_supplier_supplier_id_key UNIQUE (supplier, supplier_id);


ALTER TABLE ONLY public.operator_sessions
    ADD CONSTRAINT operator_sessions_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY public.operators
    ADD CONSTRAINT operators_name UNIQUE (name);


ALTER TABLE ONLY public.operators
    ADD CONSTRAINT operators_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.order_steps
    ADD CONSTRAINT order_steps_pkey PRIMARY KEY (order_id, id);


ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (scope);


ALTER TABLE ONLY public.payment_facts
    ADD CONSTRAINT payment_facts_gateway_id_gateway_kind_amount_currency_key UNIQUE (gateway_id, gateway, kind, amount, currency);


ALTER TABLE ONLY public.payment_facts
    ADD CONSTRAINT payment_facts_pkey PRIMARY KEY (number);


ALTER TABLE ONLY public.prices
    ADD CONSTRAINT prices_pkey PRIMARY KEY (sku, currency);


ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (sku);


ALTER TABLE ONLY public.quotes
    ADD CONSTRAINT quotes_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.recoveries
    ADD CONSTRAINT recoveries_pkey PRIMARY KEY (began_at);


ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);


ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.services
    ADD CONSTRAINT services_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.sign_in_tries
    ADD CONSTRAINT sign_in_tries_pkey PRIMARY KEY (name, source);


ALTER TABLE ONLY public.statement_lines
    ADD CONSTRAINT statement_lines_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.statements
    ADD CONSTRAINT statements_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.stored_results
    ADD CONSTRAINT stored_results_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.supplier_probes
    ADD CONSTRAINT supplier_probes_pkey PRIMARY KEY (supplier);


ALTER TABLE ONLY public.top_up_refunds
    ADD CONSTRAINT top_up_refunds_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.top_ups
    ADD CONSTRAINT top_ups_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.wallets
    ADD CONSTRAINT wallets_pkey PRIMARY KEY (customer_id);


ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT webhook_deliveries_pkey PRIMARY KEY (endpoint_id, event_id);


ALTER TABLE ONLY public.webhook_endpoints
    ADD CONSTRAINT webhook_endpoints_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.webhook_receipts
    ADD CONSTRAINT webhook_receipts_pkey PRIMARY KEY (upstream, notice_id);


CREATE INDEX adoptions_by_name ON public.adoptions USING btree (name);


CREATE INDEX audit_log_by_actor ON public.audit_log USING btree (actor, id);


CREATE INDEX audit_log_by_subject ON public.audit_log USING btree (subject, id);


CREATE INDEX customers_by_word ON public.customers USING gin (to_tsvector('simple'::regconfig, public.name_words(name)));


CREATE INDEX discrepancies_by_order ON public.discrepancies USING btree (order_id) WHERE (order_id IS NOT NULL);


CREATE INDEX discrepancies_by_risk ON public.discrepancies USING btree (currency, at_risk, id) WHERE (state = 'open'::text);


CREATE INDEX discrepancies_by_state ON public.discrepancies USING btree (state, id);


CREATE UNIQUE INDEX discrepancies_once ON public.discrepancies USING btree (kind, subject) WHERE (state <> 'cleared'::text);


CREATE INDEX discrepancies_open_by_upstream ON public.discrepancies USING btree (upstream, kind) WHERE (state = 'open'::text);


CREATE INDEX event_batches_by_time ON public.event_batches USING btree (latest, last_position);


CREATE INDEX ledger_by_against ON public.ledger_transactions USING btree (against) WHERE (against <> ''::text);


CREATE INDEX ledger_by_customer ON public.ledger_transactions USING btree (customer_id, posted_at, id);


CREATE INDEX ledger_by_gateway_id ON public.ledger_transactions USING btree (split_part(reference, ':'::text, 2)) WHERE (kind = ANY (ARRAY['credit'::text, 'payout'::text, 'chargeback'::text, 'reinstatement'::text]));


CREATE INDEX ledger_by_order ON public.ledger_transactions USING btree (order_id) WHERE (order_id <> reference);


CREATE INDEX ledger_by_payment ON public.ledger_transactions USING btree (split_part(COALESCE(NULLIF(against, ''::text), reference), ':'::text, 2)) WHERE (kind = ANY (ARRAY['credit'::text, 'payout'::text, 'chargeback'::text, 'reinstatement'::text]));


CREATE INDEX ledger_by_time ON public.ledger_transactions USING btree (posted_at);


CREATE INDEX ledger_entries_by_transaction ON public.ledger_entries USING btree (transaction_id);


CREATE INDEX licences_by_resource ON public.services USING btree (resource_id) WHERE (kind = 'licence'::text);


CREATE INDEX messages_by_service ON public.messages USING btree (service_id, id) WHERE (service_id IS NOT NULL);


CREATE INDEX messages_waiting ON public.messages USING btree (id) WHERE waiting;


CREATE INDEX operator_sessions_by_operator ON public.operator_sessions USING btree (operator_id, created_at);


CREATE INDEX orders_by_customer ON public.orders USING btree (customer_id, id);


CREATE INDEX orders_by_name ON public.orders USING btree (name, id) WHERE (finished_at IS NOT NULL);


CREATE INDEX orders_by_state ON public.orders USING btree (state, id) WHERE (state = ANY (ARRAY['pending'::text, 'in_doubt'::text, 'failed'::text, 'cancelled'::text]));


CREATE INDEX orders_due ON public.orders USING btree (supplier, due_at) WHERE (due_at IS NOT NULL);


CREATE INDEX orders_for_seats ON public.orders USING btree (service_id, period_end) WHERE ((kind = 'licence'::text) AND (finished_at IS NOT NULL));


CREATE INDEX orders_needing_consent ON public.orders USING btree (name) WHERE needs_consent;


CREATE UNIQUE INDEX orders_one_open ON public.orders USING btree (name, kind) WHERE (finished_at IS NULL);


CREATE UNIQUE INDEX orders_one_renewal ON public.orders USING btree (service_id, period_start) WHERE ((action = 'renew'::text) AND ((state <> ALL (ARRAY['failed'::text, 'cancelled'::text])) OR (late = 'charged'::text)));


CREATE INDEX payment_facts_by_top_up ON public.payment_facts USING btree (top_up_id);


CREATE INDEX payment_facts_unclaimed ON public.payment_facts USING btree (gateway, payment) WHERE (top_up_id IS NULL);


CREATE INDEX quotes_by_expiry ON public.quotes USING btree (expires_at);


CREATE UNIQUE INDEX recoveries_one_open ON public.recoveries USING btree ((true)) WHERE (finished_at IS NULL);


CREATE INDEX river_job_args_index ON public.river_job USING gin (args);


CREATE INDEX river_job_kind ON public.river_job USING btree (kind);


CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);


CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);


CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);


CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));


CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);


CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);


CREATE INDEX services_by_customer ON public.services USING btree (customer_id, id);


CREATE UNIQUE INDEX services_by_name ON public.services USING btree (name, kind, (
CASE
    WHEN (state = 'ended'::text) THEN id
    ELSE ''::text
END));


CREATE INDEX services_by_state ON public.services USING btree (state, id) WHERE (state <> 'active'::text);


CREATE INDEX services_to_renew ON public.services USING btree (kind, paid_through) WHERE ((state = 'active'::text) AND auto_renew AND (billing_hold = ''::text) AND (waiting_for <> 'insufficient_funds'::text));


CREATE INDEX services_to_review ON public.services USING btree (supplier, review_at) WHERE (review_at IS NOT NULL);


CREATE INDEX services_waiting ON public.services USING btree (lost_on) WHERE ((waiting_for <> ''::text) AND (state <> 'ended'::text));


CREATE UNIQUE INDEX statement_lines_by_adapter_id ON public.statement_lines USING btree (upstream, adapter_id) WHERE (adapter_id <> ''::text);


CREATE INDEX statement_lines_by_period ON public.statement_lines USING btree (upstream, booked_at);


CREATE INDEX statement_lines_in_review ON public.statement_lines USING btree (upstream, COALESCE(NULLIF(name, ''::text), reference)) WHERE (review_until IS NOT NULL);


CREATE UNIQUE INDEX statement_lines_pair_once ON public.statement_lines USING btree (transaction_id) WHERE (transaction_id IS NOT NULL);


CREATE INDEX statements_by_upstream ON public.statements USING btree (upstream, id);


CREATE INDEX top_up_refunds_by_top_up ON public.top_up_refunds USING btree (top_up_id, id);


CREATE UNIQUE INDEX top_up_refunds_one_pending ON public.top_up_refunds USING btree (top_up_id) WHERE (state = 'pending'::text);


CREATE INDEX top_ups_automatic ON public.top_ups USING btree (customer_id, created_at) WHERE automatic;


CREATE INDEX top_ups_by_customer ON public.top_ups USING btree (customer_id, id);


CREATE INDEX top_ups_due ON public.top_ups USING btree (gateway, due_at) WHERE (due_at IS NOT NULL);


CREATE UNIQUE INDEX top_ups_one_automatic ON public.top_ups USING btree (customer_id) WHERE (automatic AND (finished_at IS NULL));


CREATE INDEX webhook_deliveries_due ON public.webhook_deliveries USING btree (endpoint_id, due_at) WHERE (state = 'pending'::text);


CREATE INDEX webhook_deliveries_failed ON public.webhook_deliveries USING btree (endpoint_id, event_id) WHERE (state = 'failed'::text);


CREATE INDEX webhook_deliveries_tests ON public.webhook_deliveries USING btree (queued_at) WHERE (test_body IS NOT NULL);


CREATE INDEX webhook_receipts_by_age ON public.webhook_receipts USING btree (received_at);


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.audit_log FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.closings FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.former_names FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.imported_rows FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.ledger_entries FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.ledger_transactions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.order_steps FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER balanced AFTER INSERT ON public.ledger_entries REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unbalanced();


CREATE TRIGGER close_books BEFORE INSERT ON public.closings FOR EACH ROW EXECUTE FUNCTION public.close_books();


CREATE TRIGGER keep_former_name AFTER UPDATE OF name ON public.customers FOR EACH ROW WHEN ((new.name <> old.name)) EXECUTE FUNCTION public.keep_former_name();


CREATE TRIGGER no_overspend BEFORE UPDATE ON public.wallets FOR EACH ROW WHEN (((new.held > old.held) AND (new.held > new.balance))) EXECUTE FUNCTION public.refuse_overspend();


CREATE TRIGGER open_period AFTER INSERT ON public.holds REFERENCING NEW TABLE AS written FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_closed_period();


CREATE TRIGGER open_period AFTER INSERT ON public.ledger_transactions REFERENCING NEW TABLE AS written FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_closed_period();


CREATE TRIGGER resolved_in_open_period AFTER UPDATE ON public.holds REFERENCING NEW TABLE AS written FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_closed_period();


ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_client_id_fkey FOREIGN KEY (client_id) REFERENCES public.clients(id);


ALTER TABLE ONLY public.auto_top_ups
    ADD CONSTRAINT auto_top_ups_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);


ALTER TABLE ONLY public.discrepancy_notes
    ADD CONSTRAINT discrepancy_notes_discrepancy_id_fkey FOREIGN KEY (discrepancy_id) REFERENCES public.discrepancies(id);


ALTER TABLE ONLY public.former_names
    ADD CONSTRAINT former_names_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);


ALTER TABLE ONLY public.operator_sessions
    ADD CONSTRAINT operator_sessions_operator_id_fkey FOREIGN KEY (operator_id) REFERENCES public.operators(id);


ALTER TABLE ONLY public.payment_facts
    ADD CONSTRAINT payment_facts_top_up_id_fkey FOREIGN KEY (top_up_id) REFERENCES public.top_ups(id);


ALTER TABLE ONLY public.prices
    ADD CONSTRAINT prices_sku_fkey FOREIGN KEY (sku) REFERENCES public.products(sku);


ALTER TABLE ONLY public.quotes
    ADD CONSTRAINT quotes_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);


ALTER TABLE ONLY public.quotes
    ADD CONSTRAINT quotes_sku_fkey FOREIGN KEY (sku) REFERENCES public.products(sku);


ALTER TABLE ONLY public.top_up_refunds
    ADD CONSTRAINT top_up_refunds_top_up_id_fkey FOREIGN KEY (top_up_id) REFERENCES public.top_ups(id);


ALTER TABLE ONLY public.top_ups
    ADD CONSTRAINT top_ups_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);


ALTER TABLE ONLY public.wallets
    ADD CONSTRAINT wallets_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);


