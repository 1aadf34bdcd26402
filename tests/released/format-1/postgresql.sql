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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.actions (
    action text NOT NULL COLLATE pg_catalog."C",
    workflow text NOT NULL COLLATE pg_catalog."C",
    priority bigint NOT NULL,
    opened bigint NOT NULL,
    latest bigint NOT NULL,
    records bigint NOT NULL,
    state text COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    planned bigint NOT NULL,
    attempts bigint NOT NULL,
    attempted bigint NOT NULL,
    known_n bigint NOT NULL,
    reopened bigint NOT NULL,
    harmed bigint NOT NULL,
    duplicated bigint,
    breaches text COLLATE pg_catalog."C",
    destinations text NOT NULL COLLATE pg_catalog."C",
    identifiers text NOT NULL COLLATE pg_catalog."C",
    ahead_from bigint,
    ahead text COLLATE pg_catalog."C"
);
COMMENT ON TABLE public.actions IS 'rledger 9b8ab42055e8434f';
CREATE TABLE public.alerts_told (
    subject text NOT NULL COLLATE pg_catalog."C",
    told text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.alerts_unsent (
    place bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    alert text NOT NULL COLLATE pg_catalog."C",
    tries bigint NOT NULL,
    due bigint NOT NULL
);
CREATE TABLE public.dead_letters (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    n bigint NOT NULL,
    subject text COLLATE pg_catalog."C",
    origin text NOT NULL COLLATE pg_catalog."C",
    error text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    received bigint NOT NULL
);
COMMENT ON TABLE public.dead_letters IS 'rledger 616e602b70b3c317';
CREATE TABLE public.episodes (
    action text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    n bigint NOT NULL,
    began bigint NOT NULL,
    cause text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    category text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    target bigint NOT NULL,
    effect bigint NOT NULL,
    ended bigint NOT NULL,
    review bigint,
    escalated bigint,
    resolved bigint,
    answered_n bigint,
    choice text COLLATE pg_catalog."C",
    recommendation text COLLATE pg_catalog."C",
    minutes double precision,
    handovers bigint NOT NULL
);
COMMENT ON TABLE public.episodes IS 'rledger cc056b01177d8e90';
CREATE TABLE public.identifiers (
    action text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    identifier text NOT NULL COLLATE pg_catalog."C"
);
COMMENT ON TABLE public.identifiers IS 'rledger 2ac7bb3025beba4b';
CREATE TABLE public.marks (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.remarks (
    action text NOT NULL COLLATE pg_catalog."C",
    n bigint NOT NULL,
    place bigint NOT NULL,
    "time" bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    cause text COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
COMMENT ON TABLE public.remarks IS 'rledger 6457ab224f76a3d5';
CREATE TABLE public.standings (
    action text NOT NULL COLLATE pg_catalog."C",
    starts bigint NOT NULL,
    ends bigint NOT NULL,
    latest bigint NOT NULL,
    workflow text NOT NULL COLLATE pg_catalog."C",
    priority bigint NOT NULL,
    imported bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    next text NOT NULL COLLATE pg_catalog."C",
    step text COLLATE pg_catalog."C",
    not_before bigint,
    destination text NOT NULL COLLATE pg_catalog."C",
    category text NOT NULL COLLATE pg_catalog."C",
    blocker text COLLATE pg_catalog."C",
    urgent bigint NOT NULL,
    since bigint NOT NULL,
    clock bigint NOT NULL,
    period bigint NOT NULL,
    review bigint,
    holder0 text NOT NULL COLLATE pg_catalog."C",
    holder1 text NOT NULL COLLATE pg_catalog."C",
    holder2 text NOT NULL COLLATE pg_catalog."C",
    escalated bigint NOT NULL
);
COMMENT ON TABLE public.standings IS 'rledger ca596c4c3a5afaa2';
CREATE VIEW public.rledger_actions AS
 SELECT listed.action,
    listed.workflow,
        CASE listed.priority
            WHEN 0 THEN 'low'::text
            WHEN 1 THEN 'normal'::text
            WHEN 2 THEN 'high'::text
            WHEN 3 THEN 'critical'::text
            ELSE NULL::text
        END AS priority,
    listed.state,
    listed.reason,
    listed.next,
    listed.step,
    listed.owner,
    listed.blocker,
    (to_timestamp((0)::double precision) + ((listed.not_before)::double precision * '00:00:00.000001'::interval)) AS not_before,
    (to_timestamp((0)::double precision) + ((listed.due)::double precision * '00:00:00.000001'::interval)) AS due,
    (to_timestamp((0)::double precision) + ((listed.since)::double precision * '00:00:00.000001'::interval)) AS since,
    (to_timestamp((0)::double precision) + ((listed.opened)::double precision * '00:00:00.000001'::interval)) AS opened,
    (to_timestamp((0)::double precision) + ((listed.latest)::double precision * '00:00:00.000001'::interval)) AS latest
   FROM ( SELECT open.action,
            open.workflow,
            open.priority,
            open.state,
            open.reason,
            open.next,
            open.step,
            open.owner,
            open.blocker,
            open.not_before,
            open.due,
            open.since,
            actions.opened,
            actions.latest
           FROM (( SELECT timed.action,
                    timed.starts,
                    timed.ends,
                    timed.latest,
                    timed.workflow,
                    timed.priority,
                    timed.imported,
                    timed.state,
                    timed.reason,
                    timed.next,
                    timed.step,
                    timed.not_before,
                    timed.destination,
                    timed.category,
                    timed.blocker,
                    timed.urgent,
                    timed.since,
                    timed.clock,
                    timed.period,
                    timed.review,
                    timed.holder0,
                    timed.holder1,
                    timed.holder2,
                    timed.escalated,
                    timed.moment,
                    timed.waited,
                    timed.aged,
                        CASE timed.waited
                            WHEN 0 THEN timed.holder0
                            WHEN 1 THEN timed.holder1
                            ELSE timed.holder2
                        END AS owner,
                    COALESCE(timed.review, (timed.clock + ((timed.waited + 1) * timed.period))) AS due,
                        CASE
                            WHEN ((timed.priority + timed.aged) > 3) THEN (3)::bigint
                            ELSE (timed.priority + timed.aged)
                        END AS raised
                   FROM ( SELECT holding.action,
                            holding.starts,
                            holding.ends,
                            holding.latest,
                            holding.workflow,
                            holding.priority,
                            holding.imported,
                            holding.state,
                            holding.reason,
                            holding.next,
                            holding.step,
                            holding.not_before,
                            holding.destination,
                            holding.category,
                            holding.blocker,
                            holding.urgent,
                            holding.since,
                            holding.clock,
                            holding.period,
                            holding.review,
                            holding.holder0,
                            holding.holder1,
                            holding.holder2,
                            holding.escalated,
                            holding.moment,
                            ((holding.moment - holding.clock) / holding.period) AS waited,
                            ((holding.moment - holding.since) / holding.period) AS aged
                           FROM ( SELECT standings.action,
                                    standings.starts,
                                    standings.ends,
                                    standings.latest,
                                    standings.workflow,
                                    standings.priority,
                                    standings.imported,
                                    standings.state,
                                    standings.reason,
                                    standings.next,
                                    standings.step,
                                    standings.not_before,
                                    standings.destination,
                                    standings.category,
                                    standings.blocker,
                                    standings.urgent,
                                    standings.since,
                                    standings.clock,
                                    standings.period,
                                    standings.review,
                                    standings.holder0,
                                    standings.holder1,
                                    standings.holder2,
                                    standings.escalated,
CASE
 WHEN (standings.latest > ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)) THEN standings.latest
 ELSE ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)
END AS moment
                                   FROM public.standings
                                  WHERE ((standings.starts <= ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)) AND (( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8) < standings.ends))) holding) timed) open
             JOIN public.actions USING (action))
        UNION ALL
         SELECT actions.action,
            actions.workflow,
            actions.priority,
            actions.state,
            actions.reason,
            'none'::text,
            NULL::text,
            NULL::text,
            NULL::text,
            NULL::bigint,
            NULL::bigint,
            NULL::bigint,
            actions.opened,
            actions.latest
           FROM public.actions
          WHERE (actions.state IS NOT NULL)) listed;
COMMENT ON VIEW public.rledger_actions IS 'rledger 80a245dc2fa81fc3';
CREATE VIEW public.rledger_blockers AS
 SELECT row_number() OVER (ORDER BY causes.any_urgent DESC, causes.top DESC, causes.oldest, causes.id) AS place,
    causes.id,
    causes.state,
    causes.reason,
    causes.next,
    causes.owner,
    causes.count,
    (to_timestamp((0)::double precision) + ((causes.due)::double precision * '00:00:00.000001'::interval)) AS due,
    (to_timestamp((0)::double precision) + ((causes.oldest)::double precision * '00:00:00.000001'::interval)) AS oldest
   FROM ( SELECT grouped.blocker AS id,
            grouped.reason,
            grouped.state,
            grouped.next,
            grouped.owner,
            grouped.due,
            grouped.since AS oldest,
            grouped.count,
            grouped.any_urgent,
            grouped.top,
            grouped.destination,
            grouped.clock,
            grouped.waited,
            grouped.escalated
           FROM ( SELECT open.action,
                    open.starts,
                    open.ends,
                    open.latest,
                    open.workflow,
                    open.priority,
                    open.imported,
                    open.state,
                    open.reason,
                    open.next,
                    open.step,
                    open.not_before,
                    open.destination,
                    open.category,
                    open.blocker,
                    open.urgent,
                    open.since,
                    open.clock,
                    open.period,
                    open.review,
                    open.holder0,
                    open.holder1,
                    open.holder2,
                    open.escalated,
                    open.moment,
                    open.waited,
                    open.aged,
                    open.owner,
                    open.due,
                    open.raised,
                    row_number() OVER (cause ORDER BY open.since, open.action) AS place,
                    count(*) OVER cause AS count,
                    max(open.urgent) OVER cause AS any_urgent,
                    max(open.raised) OVER cause AS top
                   FROM ( SELECT timed.action,
                            timed.starts,
                            timed.ends,
                            timed.latest,
                            timed.workflow,
                            timed.priority,
                            timed.imported,
                            timed.state,
                            timed.reason,
                            timed.next,
                            timed.step,
                            timed.not_before,
                            timed.destination,
                            timed.category,
                            timed.blocker,
                            timed.urgent,
                            timed.since,
                            timed.clock,
                            timed.period,
                            timed.review,
                            timed.holder0,
                            timed.holder1,
                            timed.holder2,
                            timed.escalated,
                            timed.moment,
                            timed.waited,
                            timed.aged,
                                CASE timed.waited
                                    WHEN 0 THEN timed.holder0
                                    WHEN 1 THEN timed.holder1
                                    ELSE timed.holder2
                                END AS owner,
                            COALESCE(timed.review, (timed.clock + ((timed.waited + 1) * timed.period))) AS due,
                                CASE
                                    WHEN ((timed.priority + timed.aged) > 3) THEN (3)::bigint
                                    ELSE (timed.priority + timed.aged)
                                END AS raised
                           FROM ( SELECT holding.action,
                                    holding.starts,
                                    holding.ends,
                                    holding.latest,
                                    holding.workflow,
                                    holding.priority,
                                    holding.imported,
                                    holding.state,
                                    holding.reason,
                                    holding.next,
                                    holding.step,
                                    holding.not_before,
                                    holding.destination,
                                    holding.category,
                                    holding.blocker,
                                    holding.urgent,
                                    holding.since,
                                    holding.clock,
                                    holding.period,
                                    holding.review,
                                    holding.holder0,
                                    holding.holder1,
                                    holding.holder2,
                                    holding.escalated,
                                    holding.moment,
                                    ((holding.moment - holding.clock) / holding.period) AS waited,
                                    ((holding.moment - holding.since) / holding.period) AS aged
                                   FROM ( SELECT standings.action,
    standings.starts,
    standings.ends,
    standings.latest,
    standings.workflow,
    standings.priority,
    standings.imported,
    standings.state,
    standings.reason,
    standings.next,
    standings.step,
    standings.not_before,
    standings.destination,
    standings.category,
    standings.blocker,
    standings.urgent,
    standings.since,
    standings.clock,
    standings.period,
    standings.review,
    standings.holder0,
    standings.holder1,
    standings.holder2,
    standings.escalated,
  CASE
   WHEN (standings.latest > ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)) THEN standings.latest
   ELSE ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)
  END AS moment
   FROM public.standings
  WHERE ((standings.starts <= ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)) AND (( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8) < standings.ends))) holding) timed) open
                  WHERE (open.blocker IS NOT NULL)
                  WINDOW cause AS (PARTITION BY open.blocker)) grouped
          WHERE (grouped.place = 1)) causes;
COMMENT ON VIEW public.rledger_blockers IS 'rledger 482f8a6a0ee503a9';
CREATE VIEW public.rledger_queue AS
 SELECT row_number() OVER (ORDER BY open.urgent DESC, open.raised DESC, open.since, open.action) AS place,
    open.action,
    open.workflow,
        CASE open.priority
            WHEN 0 THEN 'low'::text
            WHEN 1 THEN 'normal'::text
            WHEN 2 THEN 'high'::text
            WHEN 3 THEN 'critical'::text
            ELSE NULL::text
        END AS priority,
    open.state,
    open.reason,
    open.next,
    open.step,
    open.owner,
    open.blocker,
    (to_timestamp((0)::double precision) + ((open.not_before)::double precision * '00:00:00.000001'::interval)) AS not_before,
    (to_timestamp((0)::double precision) + ((open.due)::double precision * '00:00:00.000001'::interval)) AS due,
    (to_timestamp((0)::double precision) + ((open.since)::double precision * '00:00:00.000001'::interval)) AS since,
    open.category
   FROM ( SELECT timed.action,
            timed.starts,
            timed.ends,
            timed.latest,
            timed.workflow,
            timed.priority,
            timed.imported,
            timed.state,
            timed.reason,
            timed.next,
            timed.step,
            timed.not_before,
            timed.destination,
            timed.category,
            timed.blocker,
            timed.urgent,
            timed.since,
            timed.clock,
            timed.period,
            timed.review,
            timed.holder0,
            timed.holder1,
            timed.holder2,
            timed.escalated,
            timed.moment,
            timed.waited,
            timed.aged,
                CASE timed.waited
                    WHEN 0 THEN timed.holder0
                    WHEN 1 THEN timed.holder1
                    ELSE timed.holder2
                END AS owner,
            COALESCE(timed.review, (timed.clock + ((timed.waited + 1) * timed.period))) AS due,
                CASE
                    WHEN ((timed.priority + timed.aged) > 3) THEN (3)::bigint
                    ELSE (timed.priority + timed.aged)
                END AS raised
           FROM ( SELECT holding.action,
                    holding.starts,
                    holding.ends,
                    holding.latest,
                    holding.workflow,
                    holding.priority,
                    holding.imported,
                    holding.state,
                    holding.reason,
                    holding.next,
                    holding.step,
                    holding.not_before,
                    holding.destination,
                    holding.category,
                    holding.blocker,
                    holding.urgent,
                    holding.since,
                    holding.clock,
                    holding.period,
                    holding.review,
                    holding.holder0,
                    holding.holder1,
                    holding.holder2,
                    holding.escalated,
                    holding.moment,
                    ((holding.moment - holding.clock) / holding.period) AS waited,
                    ((holding.moment - holding.since) / holding.period) AS aged
                   FROM ( SELECT standings.action,
                            standings.starts,
                            standings.ends,
                            standings.latest,
                            standings.workflow,
                            standings.priority,
                            standings.imported,
                            standings.state,
                            standings.reason,
                            standings.next,
                            standings.step,
                            standings.not_before,
                            standings.destination,
                            standings.category,
                            standings.blocker,
                            standings.urgent,
                            standings.since,
                            standings.clock,
                            standings.period,
                            standings.review,
                            standings.holder0,
                            standings.holder1,
                            standings.holder2,
                            standings.escalated,
                                CASE
                                    WHEN (standings.latest > ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)) THEN standings.latest
                                    ELSE ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)
                                END AS moment
                           FROM public.standings
                          WHERE ((standings.starts <= ( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8)) AND (( SELECT ((EXTRACT(epoch FROM now()) * (1000000)::numeric))::bigint AS int8) < standings.ends))) holding) timed) open
  WHERE (open.blocker IS NOT NULL);
COMMENT ON VIEW public.rledger_queue IS 'rledger dd8d6fa9782827cc';
CREATE TABLE public.sign_ins (
    digest text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    expires bigint NOT NULL
);
CREATE TABLE public.stored_events (
    originator_id text NOT NULL COLLATE pg_catalog."C",
    originator_version bigint NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    state bytea NOT NULL,
    notification_id bigint NOT NULL
);
CREATE TABLE public.stretches (
    action text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    began bigint NOT NULL,
    ended bigint NOT NULL,
    ending text COLLATE pg_catalog."C"
);
COMMENT ON TABLE public.stretches IS 'rledger 99ef8842be645dad';
CREATE TABLE public.tokens (
    id text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    scopes text NOT NULL COLLATE pg_catalog."C",
    created bigint NOT NULL,
    revoked bigint
);
INSERT INTO public.actions VALUES ('read-back', 'payables', 2, 1772442000000000, 1772442960000000, 9, 'completed', 'confirmed', 1, 1, 1, 6, 0, 0, NULL, '', 'bank', '
key=read-back:pay:v1
reference=TX-1
', NULL, NULL);
INSERT INTO public.actions VALUES ('in doubt/1', 'payables', 1, 1772449200000000, 1772449680000000, 5, NULL, NULL, 1, 1, 1, 0, 0, 0, NULL, '', 'bank', '
key=in doubt/1:pay:v1
', 1772449440000000, '[[["in doubt/1",1,3,1772449440000000,"unconfirmed_attempt@bank","unconfirmed_attempt","unknown_outcome","bank",14400000000,5,null,1772449560000000,1772449680000000,null,null,null,null,null,2]],[["in doubt/1",3,"doubt","pay",1772449440000000,null,null],["in doubt/1",2,"blocker","unconfirmed_attempt@bank",1772449440000000,null,null]]]');
INSERT INTO public.actions VALUES ('approved', 'payables', 1, 1772478000000000, 1772478840000000, 8, 'completed', 'confirmed', 1, 1, 1, 8, 0, 0, NULL, '', 'bank', '
key=approved:pay:v1
reference=TX-1
', NULL, NULL);
INSERT INTO public.actions VALUES ('resolved', 'payables', 1, 1772481600000000, 1772482320000000, 7, NULL, NULL, 1, 0, 0, 0, 0, 0, NULL, '', 'bank', '
key=resolved:pay:v1
', 1772485920000000, '[[["resolved",5,7,1772485920000000,"first_attempt@payables","first_attempt","business","bank",1800000000,5,null,null,1772485920000000,null,null,null,null,null,0]],[["resolved",6,"blocker","first_attempt@payables",1772485920000000,null,null]]]');
INSERT INTO public.actions VALUES ('amended', 'payables', 1, 1772485200000000, 1772486400000000, 11, 'completed', 'accepted', 1, 3, 1, 11, 0, 0, NULL, '', 'bank
mail', '
key=amended:pay:v1
key=amended:mail:v1
key=amended:pay:v2
key=amended:pay:v3
reference=TX-3
', NULL, NULL);
INSERT INTO public.actions VALUES ('seen', 'payables', 1, 1772488800000000, 1772489160000000, 4, 'completed', 'confirmed', 1, 1, 1, 4, 0, 0, NULL, '', 'bank', '
key=seen:pay:v1
reference=TX-1
', NULL, NULL);
INSERT INTO public.actions VALUES ('not seen', 'payables', 1, 1772492400000000, 1772493120000000, 7, 'cancelled', 'cancelled', 1, 1, 1, 7, 0, 0, NULL, '', 'bank', '
key=not seen:pay:v1
', NULL, NULL);
INSERT INTO public.actions VALUES ('rejected', 'payables', 1, 1772496000000000, 1772496120000000, 2, 'cancelled', 'rejected', 1, 0, 0, 2, 0, 0, NULL, '', 'bank', '
key=rejected:pay:v1
', NULL, NULL);
INSERT INTO public.actions VALUES ('compensated', 'payables', 1, 1772499600000000, 1772500200000000, 6, 'compensated', 'compensated', 1, 2, 2, 6, 1, 0, NULL, '', 'bank', '
key=compensated:pay:v1
reference=TX-1
key=compensated:refund:v1
reference=TX-2
', NULL, NULL);
INSERT INTO public.actions VALUES ('twice', 'payables', 1, 1772503200000000, 1772503920000000, 7, 'completed', 'accepted', 1, 2, 1, 7, 1, 1, 1772503680000000, '[["already_done",1772503560000000,false]]', 'bank', '
key=twice:pay:v1
reference=TX-1
reference=TX-2
', NULL, NULL);
INSERT INTO public.actions VALUES ('blind retry', 'payables', 1, 1772506800000000, 1772507280000000, 5, NULL, NULL, 1, 2, 1, 5, 0, 0, NULL, '[["blind_retry",1772507160000000,false]]', 'bank', '
key=blind retry:pay:v1
reference=TX-2
', 1772507040000000, '[[["blind retry",4,5,1772507280000000,"possible_duplicate@bank","possible_duplicate","unknown_outcome","bank",1800000000,5,null,null,1772510880000000,null,null,null,null,null,0]],[["blind retry",3,"doubt","pay",1772507040000000,null,"found"],["blind retry",5,"blocker","possible_duplicate@bank",1772507280000000,null,null]]]');
INSERT INTO public.actions VALUES ('digits', 'default', 1, 1772528400000000, 1772528400000000, 1, NULL, NULL, 1, 0, 0, 0, 0, 0, NULL, '', 'default', '
key=digits:main:v1
', 1772532000000000, '[[["digits",1,1,1772532000000000,"first_attempt@default","first_attempt","business","default",1800000000,3,null,null,1772532000000000,null,null,null,null,null,0]],[["digits",2,"blocker","first_attempt@default",1772532000000000,null,null]]]');
INSERT INTO public.actions VALUES ('unreadable', 'payables', 1, 1772510400000000, 1772510400000000, 2, NULL, NULL, 1, 0, 0, 0, 0, 0, NULL, '', 'bank', '
key=unreadable:pay:v1
', 1772510400000000, '[[["unreadable",1,2,1772510400000000,"unreadable_event@payables","unreadable_event","invalid","default",1800000000,5,null,1772510400000000,1772514000000000,null,null,null,null,null,0]],[["unreadable",2,"blocker","unreadable_event@payables",1772510400000000,null,null]]]');
INSERT INTO public.actions VALUES ('erased', 'payables', 1, 1772445600000000, 1772445840000000, 4, 'completed', 'confirmed', 0, 0, 0, 0, 0, 0, NULL, '', '', '
', NULL, NULL);
INSERT INTO public.alerts_told VALUES ('possible_duplicate@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"possible_duplicate@bank","reason":"possible_duplicate","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-03T03:08:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-03T03:08:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_told VALUES ('unconfirmed_attempt@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unconfirmed_attempt@bank","reason":"unconfirmed_attempt","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-02T11:04:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-02T11:08:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_told VALUES ('first_attempt@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"first_attempt@payables","reason":"first_attempt","state":"ready","next":"attempt","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-02T20:12:00Z","due":"2026-03-03T09:12:00Z","clock":"2026-03-02T20:12:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_told VALUES ('unreadable_event@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unreadable_event@payables","reason":"unreadable_event","state":"needs_decision","next":"decide","destination":"default","owner":"operations","count":1,"oldest":"2026-03-03T04:00:00Z","due":"2026-03-03T09:30:00Z","clock":"2026-03-03T04:00:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_unsent VALUES (1, 'msg_5e87151444e649498fba4ffc5bba1b06', 'unconfirmed_attempt@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unconfirmed_attempt@bank","reason":"unconfirmed_attempt","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-02T11:04:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-02T11:08:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.alerts_unsent VALUES (2, 'msg_09b5b29634864368ac0117aa7a631aa3', 'first_attempt@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"first_attempt@payables","reason":"first_attempt","state":"ready","next":"attempt","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-02T20:12:00Z","due":"2026-03-03T09:12:00Z","clock":"2026-03-02T20:12:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.alerts_unsent VALUES (3, 'msg_bc3d161ffaea47998098bf298aa3f8bc', 'possible_duplicate@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"possible_duplicate@bank","reason":"possible_duplicate","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-03T03:08:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-03T03:08:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.alerts_unsent VALUES (4, 'msg_8ce8f11e6776475c89fa14bd772f6d14', 'unreadable_event@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unreadable_event@payables","reason":"unreadable_event","state":"needs_decision","next":"decide","destination":"default","owner":"operations","count":1,"oldest":"2026-03-03T04:00:00Z","due":"2026-03-03T09:30:00Z","clock":"2026-03-03T04:00:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.dead_letters VALUES (79, '469ab5cec9e3cd3b', 'unreadable', 2, 'unreadable', 'test', 'Missing `attempt` (at `data`)', 79, 1772528400000000);
INSERT INTO public.dead_letters VALUES (80, '036efd67de0bf0d9', '$dead-letters/036efd67de0bf0d9e4c86667d958413612de4fad78fbcf956f2f36541e64fce8', 1, NULL, 'test', 'the event is not UTF-8 (byte 0)', 17, 1772528400000000);
INSERT INTO public.episodes VALUES ('read-back', 1, 4, 1772442360000000, 'unconfirmed_attempt@bank', 'unconfirmed_attempt', 'unknown_outcome', 'bank', 14400000000, 5, 1772442600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('approved', 1, 2, 1772478120000000, 'approval_required@payables', 'approval_required', 'business', 'bank', 1800000000, 5, 1772478600000000, 1772478120000000, NULL, 1772478600000000, 6, 'approve', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('resolved', 1, 2, 1772481720000000, 'no_order@payables', 'no_order', 'business', 'default', 1800000000, 5, 1772482080000000, 1772481720000000, NULL, 1772482080000000, 4, 'resolve', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('resolved', 3, 6, 1772482200000000, 'held@payables', 'held', 'business', 'default', 1800000000, 5, 1772482320000000, 1772482200000000, NULL, 1772482320000000, 7, 'release', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('amended', 1, 3, 1772485440000000, 'rejected_input@bank', 'rejected_input', 'invalid', 'bank', 1800000000, 5, 1772485560000000, 1772485440000000, NULL, 1772485560000000, 4, 'amend', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('amended', 3, 6, 1772485800000000, 'permission_denied@bank', 'permission_denied', 'policy', 'bank', 1800000000, 5, 1772486040000000, 1772485800000000, NULL, 1772486040000000, 8, 'retry', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('seen', 1, 3, 1772489040000000, 'unconfirmed_attempt@bank', 'unconfirmed_attempt', 'unknown_outcome', 'bank', 1800000000, 5, 1772489160000000, 1772489160000000, NULL, 1772489160000000, 4, 'confirm_done', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('not seen', 1, 3, 1772492640000000, 'unconfirmed_attempt@bank', 'unconfirmed_attempt', 'unknown_outcome', 'bank', 1800000000, 5, 1772493000000000, 1772493000000000, NULL, 1772493000000000, 6, 'confirm_absent', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('twice', 1, 4, 1772503560000000, 'possible_duplicate@bank', 'possible_duplicate', 'unknown_outcome', 'bank', 1800000000, 5, 1772503920000000, 1772503680000000, NULL, 1772503920000000, 7, 'accept', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('blind retry', 1, 3, 1772507040000000, 'unconfirmed_attempt@bank', 'unconfirmed_attempt', 'unknown_outcome', 'bank', 1800000000, 5, 1772507160000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.marks VALUES ('format', '1');
INSERT INTO public.marks VALUES ('projections', '3');
INSERT INTO public.marks VALUES ('duplicates', '1');
INSERT INTO public.marks VALUES ('consumed/recovery.events', '{"topic_id":"topic-1","offsets":{"0":7,"1":0}}');
INSERT INTO public.marks VALUES ('alerts', '1772528400000000 2fab0b2cfb4f462584296aa969b93c29');
INSERT INTO public.remarks VALUES ('read-back', 5, 0, 1772442480000000, 'refusal', 'unconfirmed_attempt@bank', 'unconfirmed_attempt');
INSERT INTO public.remarks VALUES ('read-back', 9, 0, 1772442960000000, 'review', 'unconfirmed_attempt@bank', '{"expected":true,"detectable":null,"contained":true,"classified_correctly":null,"work_preserved":null,"evidence_visible":null,"target_met":null,"follow_up":"Raise the timeout"}');
INSERT INTO public.remarks VALUES ('amended', 4, 0, 1772485560000000, 'amended', 'rejected_input@bank', 'amount');
INSERT INTO public.remarks VALUES ('amended', 7, 0, 1772485920000000, 'label', 'permission_denied@bank', 'expired token');
INSERT INTO public.standings VALUES ('in doubt/1', -62135596800000000, 253402300799999999, 1772449680000000, 'payables', 1, 0, 'outcome_unknown', 'unconfirmed_attempt', 'reconcile', 'pay', NULL, 'bank', 'unknown_outcome', 'unconfirmed_attempt@bank', 0, 1772449440000000, 1772449680000000, 1800000000, NULL, 'operations', 'operations', 'operations', 1);
INSERT INTO public.standings VALUES ('resolved', -62135596800000000, 1772485920000000, 1772482320000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'bank', 'business', NULL, 0, 1772482320000000, 1772482320000000, 1800000000, 1772485920000000, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('resolved', 1772485920000000, 253402300799999999, 1772482320000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'bank', 'business', 'first_attempt@payables', 0, 1772482320000000, 1772482320000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('blind retry', -62135596800000000, 253402300799999999, 1772507280000000, 'payables', 1, 0, 'outcome_unknown', 'possible_duplicate', 'reconcile', 'pay', NULL, 'bank', 'unknown_outcome', 'possible_duplicate@bank', 0, 1772507280000000, 1772507280000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('digits', -62135596800000000, 1772532000000000, 1772528400000000, 'default', 1, 0, 'ready', 'first_attempt', 'attempt', 'main', NULL, 'default', 'business', NULL, 0, 1772528400000000, 1772528400000000, 1800000000, 1772532000000000, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('digits', 1772532000000000, 253402300799999999, 1772528400000000, 'default', 1, 0, 'ready', 'first_attempt', 'attempt', 'main', NULL, 'default', 'business', 'first_attempt@default', 0, 1772528400000000, 1772528400000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('unreadable', -62135596800000000, 253402300799999999, 1772510400000000, 'payables', 1, 0, 'needs_decision', 'unreadable_event', 'decide', NULL, NULL, 'default', 'invalid', 'unreadable_event@payables', 0, 1772510400000000, 1772510400000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.stored_events VALUES ('$contract', 1, 'rledger:opened', '\x95c4f07b22736571223a312c22616374696f6e223a2224636f6e7472616374222c226e223a312c22736f75726365223a22246c6564676572222c226964223a2231222c2274797065223a2224636f6e74726163742e6170706c696564222c2274696d65223a22323032362d30332d30315430393a30303a30305a222c227265636569766564223a22323032362d30332d30315430393a30303a30305a222c22766961223a22636c69222c226f726967696e223a22636f6e74726163742e746f6d6c222c227072696e636970616c223a22222c22636f6e7472616374223a302c2272756c696e67223a227265636f72646564227dc41091488e439df7ad844a643c03bb773208c48b7b226163746f72223a226f7073222c22636f6e7472616374223a225c6e5b64657374696e6174696f6e732e62616e6b5d5c6e6c6f6f6b7570203d205c22617574686f72697461746976655c225c6e736574746c65203d205c22316d5c225c6e5c6e5b64657374696e6174696f6e732e6d61696c5d5c6e6c6f6f6b7570203d205c226e6f6e655c225c6e227dc42028072882cdef91b075f9a52c38b0e9680cebef61251356d3773ee90738573560c4202921d926e6e53826653bb19f6dced0b71f8c286415f946c1d3523e516a1db68d', 1);
INSERT INTO public.stored_events VALUES ('read-back', 1, 'rledger:opened', '\x95c4e77b22736571223a322c22616374696f6e223a22726561642d6261636b222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325430393a30303a30305a222c227265636569766564223a22323032362d30332d30325430393a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc4109b4b57de24d27b98e9d3adde521a8c77c501677b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d2c22696e74656e74223a2250617920696e766f6963652031222c227072696f72697479223a2268696768222c22646561646c696e65223a22323132362d30312d30315430303a30303a30305a222c22696e707574223a7b22696e766f696365223a317d7d2c2274696d65223a22323032362d30332d30325430393a30303a30305a227dc420387ce51e7f45909b13337a56b04aaf90deb40e48485730e5832d146a386bd675c42010d8809f9f5419a8126bba10c5a4b12a5c72473660547c93396b50f4ab345eff', 2);
INSERT INTO public.stored_events VALUES ('read-back', 2, 'rledger:recorded', '\x95c501047b22736571223a332c22616374696f6e223a22726561642d6261636b222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325430393a30323a30305a222c227265636569766564223a22323032362d30332d30325430393a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4104a324cd3c85fa2fea2a11bdc853c32bbc48f7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325430393a30323a30305a227dc420cc02d6ac89684be4535548faca1b4bdb755f7be9c6dc990164a19deb72dcfa16c420cd3fdd0b0494bd0aad42b9752c9b420b3f090846a5ab927921838b70c15f4dcd', 3);
INSERT INTO public.stored_events VALUES ('read-back', 3, 'rledger:recorded', '\x95c4e97b22736571223a342c22616374696f6e223a22726561642d6261636b222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e686561727462656174222c2274696d65223a22323032362d30332d30325430393a30343a30305a222c227265636569766564223a22323032362d30332d30325430393a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc4104ad56069c76daa22be32a49b47f88f9ec48f7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e686561727462656174222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325430393a30343a30305a227dc4205a742149770ba014ca3ea024b6afb25801aa478b6815f4deee6535cc25746c3dc420bfa19892487da455965b7f7a269467252b58cfe43bbd5462b97fe19df1c47963', 4);
INSERT INTO public.stored_events VALUES ('read-back', 4, 'rledger:recorded', '\x95c4e67b22736571223a352c22616374696f6e223a22726561642d6261636b222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325430393a30363a30305a222c227265636569766564223a22323032362d30332d30325430393a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc41077baf9008ae10226750dbeccfc2d02b5c49e7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574227d2c2274696d65223a22323032362d30332d30325430393a30363a30305a227dc420ac6f50912dc36a7e2ba494a963e2911f47bb2c1332ec18bddd896e8b67419010c420324631aec9ac4748de5e98579e02991dc3f088780389479c81f3cde67e5a5e99', 5);
INSERT INTO public.stored_events VALUES ('read-back', 5, 'rledger:recorded', '\x95c4f47b22736571223a362c22616374696f6e223a22726561642d6261636b222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325430393a30383a30305a222c227265636569766564223a22323032362d30332d30325430393a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a22756e636f6e6669726d65645f617474656d7074227dc41014980e15265c2d872231781593659d9cc48f7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30325430393a30383a30305a227dc420d27514547e5bf965a2c72f2a797f8fc58443b94e5be012fa61a00b68f9f5b369c42038ef758e7fa77a3ee48c26eedd1c8a0379330c770162c177fb9b4220fd400f6a', 6);
INSERT INTO public.stored_events VALUES ('read-back', 6, 'rledger:recorded', '\x95c4e97b22736571223a372c22616374696f6e223a22726561642d6261636b222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22726561646261636b2e7265636f72646564222c2274696d65223a22323032362d30332d30325430393a31303a30305a222c227265636569766564223a22323032362d30332d30325430393a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410a36849fdfe7f5e913bc456ab308890aec4c37b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22726561646261636b2e7265636f72646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22726573756c74223a22666f756e64222c227265666572656e636573223a5b2254582d31225d2c226f62736572766564223a7b22616d6f756e74223a31307d7d2c2274696d65223a22323032362d30332d30325430393a31303a30305a227dc4206fd15a050cfcfce728b211cc8109ba5957e6d275d2628fbc5449dc7c1afcd7f3c42097c52a2afc2aa1a31cf1a05065fc3c27296b495207da89f6ec81b5b93b418fe2', 7);
INSERT INTO public.stored_events VALUES ('read-back', 7, 'rledger:recorded', '\x95c4e67b22736571223a382c22616374696f6e223a22726561642d6261636b222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a2275736167652e7265636f72646564222c2274696d65223a22323032362d30332d30325430393a31323a30305a222c227265636569766564223a22323032362d30332d30325430393a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc4106b1e42b6fdcbf3ec9029329eeba1c0a8c4837b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a2275736167652e7265636f72646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b226d6f64656c5f63616c6c73223a337d2c2274696d65223a22323032362d30332d30325430393a31323a30305a227dc420d7f45f38a44099f78a22ac47cc67e8eb156105df282ad1b4320636ffc8c19d73c42077c54b6b5e22f8855e148cf3b317bd0d82914fb849e6a1afc86efdc46c2fb48c', 8);
INSERT INTO public.stored_events VALUES ('read-back', 8, 'rledger:recorded', '\x95c4e27b22736571223a392c22616374696f6e223a22726561642d6261636b222c226e223a382c22736f75726365223a2270617961626c6573222c226964223a2238222c2274797065223a226e6f74652e6164646564222c2274696d65223a22323032362d30332d30325430393a31343a30305a222c227265636569766564223a22323032362d30332d30325430393a31343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc4104f7c2f0af1737d9766c3935f6033c6f9c49c7b226964223a2238222c22736f75726365223a2270617961626c6573222c2274797065223a226e6f74652e6164646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b226163746f72223a226f7073222c2274657874223a225365656e206f6e207468652073746174656d656e74227d2c2274696d65223a22323032362d30332d30325430393a31343a30305a227dc420922adf80d2f56e3c29f26f41b2c22e876a18b5cf8256576ee6d004dadb15c75bc4205b557bd0e028ae353b9e7dc902ed9b8b237eb342af860bf2fe0366417beb2b03', 9);
INSERT INTO public.stored_events VALUES ('read-back', 9, 'rledger:recorded', '\x95c4e87b22736571223a31302c22616374696f6e223a22726561642d6261636b222c226e223a392c22736f75726365223a2270617961626c6573222c226964223a2239222c2274797065223a227265766965772e7265636f72646564222c2274696d65223a22323032362d30332d30325430393a31363a30305a222c227265636569766564223a22323032362d30332d30325430393a31363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410c97d20408a0e17edb95bd9f02e41a3e9c4cf7b226964223a2239222c22736f75726365223a2270617961626c6573222c2274797065223a227265766965772e7265636f72646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b226163746f72223a226f7073222c226578706563746564223a747275652c22636f6e7461696e6564223a747275652c22666f6c6c6f775f7570223a225261697365207468652074696d656f7574222c226d696e75746573223a357d2c2274696d65223a22323032362d30332d30325430393a31363a30305a227dc420704160aa55b15ce4269bca6cd7d1c4bf3568e24a435237b4fffab744bf22c3c6c42044c24e713522c492873624921632c53b6738af0d9107e5c81f1a84ae7c1814a9', 10);
INSERT INTO public.stored_events VALUES ('erased', 1, 'rledger:opened', '\x95c4e57b22736571223a31312c22616374696f6e223a22657261736564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325431303a30303a30305a222c227265636569766564223a22323032362d30332d30325431303a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc0c0c42028cfe088949fca9977915747f078c5c6cb83ffa757379934f0a6787072853395c420d918c5cb0f0d3ed32c9c7ff242f0e4eaaa8a05ff92afb5d9debd4aaf4ab578d9', 11);
INSERT INTO public.stored_events VALUES ('in doubt/1', 1, 'rledger:opened', '\x95c4e97b22736571223a31342c22616374696f6e223a22696e20646f7562742f31222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325431313a30303a30305a222c227265636569766564223a22323032362d30332d30325431313a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc4108f40f68543e5c860a2c0baf1c8dd00ebc501057b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325431313a30303a30305a227dc420dca9e1aec06d6123c2d45ecd58912b1e6932b9485a80a6fa4f61fce128ee9301c420088bbbb928a806e8593661944fcd6ef733436aae79da76ba51526c4c8e1743e7', 14);
INSERT INTO public.stored_events VALUES ('in doubt/1', 2, 'rledger:recorded', '\x95c501067b22736571223a31352c22616374696f6e223a22696e20646f7562742f31222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325431313a30323a30305a222c227265636569766564223a22323032362d30332d30325431313a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410328f94382ba2b086127975d773cd774cc4907b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325431313a30323a30305a227dc4209e3d6e3618447f6e4a00d1564810f1b6ba9c96704ab992a30597b762ed5404c4c4207e90b8e02779ac76241f9c33da3a9eb93caaf147903ec1f299fbd132157f9c12', 15);
INSERT INTO public.stored_events VALUES ('in doubt/1', 3, 'rledger:recorded', '\x95c4e87b22736571223a31362c22616374696f6e223a22696e20646f7562742f31222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325431313a30343a30305a222c227265636569766564223a22323032362d30332d30325431313a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410631d948eb7a356efb83aebd9571d6a7ac4ac7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30325431313a30343a30305a227dc420503cf781112a441ea0c13595ff413077f307157c935ed2b996fa4b5adb3ce45dc4208b2423decaf3df7018dab169899210eea416f327033849c5b19ce64eaa798473', 16);
INSERT INTO public.stored_events VALUES ('in doubt/1', 4, 'rledger:recorded', '\x95c4e67b22736571223a31372c22616374696f6e223a22696e20646f7562742f31222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431313a30363a30305a222c227265636569766564223a22323032362d30332d30325431313a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564227dc4107547ffb818d7bb38e8e4a7247431899ec4b87b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2261737369676e222c22726561736f6e223a22636865636b6564222c22746f223a226f7065726174696f6e73227d2c2274696d65223a22323032362d30332d30325431313a30363a30305a227dc420435f0641d217ef0059dee59466c0b09b4d26935d0946ddcd0e3f89fcb1e05199c420d3caeb29e12764c22e1f980c7092e3ce0707b82119be3a3cef811dbc89f0a9f4', 17);
INSERT INTO public.stored_events VALUES ('in doubt/1', 5, 'rledger:recorded', '\x95c4e67b22736571223a31382c22616374696f6e223a22696e20646f7562742f31222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431313a30383a30305a222c227265636569766564223a22323032362d30332d30325431313a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564227dc410a79ea5503fc80fd8a9e2914730c2c8d8c4a87b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22657363616c617465222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325431313a30383a30305a227dc4200e3d0fc4a81aa0c4c7a58a5aa6213ae5249b2e1ef7ebf2e765bc4809f89810e0c42054967296a682ab519868f26077b714f986ea63ed430880a96c4b7ea62fbd8f9c', 18);
INSERT INTO public.stored_events VALUES ('$contract', 2, 'rledger:recorded', '\x95c4f17b22736571223a31392c22616374696f6e223a2224636f6e7472616374222c226e223a322c22736f75726365223a22246c6564676572222c226964223a2232222c2274797065223a2224636f6e74726163742e6170706c696564222c2274696d65223a22323032362d30332d30325431313a30383a30305a222c227265636569766564223a22323032362d30332d30325431313a30383a30305a222c22766961223a22636c69222c226f726967696e223a22636f6e74726163742e746f6d6c222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410e336a11c68b0718d926b996dafc1f2abc5028f7b226163746f72223a226f7073222c22636f6e7472616374223a225c6e5b64657374696e6174696f6e732e62616e6b5d5c6e6c6f6f6b7570203d205c22617574686f72697461746976655c225c6e736574746c65203d205c22316d5c225c6e5c6e5b64657374696e6174696f6e732e6d61696c5d5c6e6c6f6f6b7570203d205c226e6f6e655c225c6e5c6e5b776f726b666c6f77732e70617961626c65735d5c6e616c6c6f7765645f64657374696e6174696f6e73203d205b5c2262616e6b5c222c205c226d61696c5c225d5c6e6d61785f6d6f64656c5f63616c6c73203d2032305c6e5c6e5b6f776e6572732e64656661756c745d5c6e6f776e6572203d205c226f7065726174696f6e735c225c6e726573706f6e645f77697468696e203d205c2233306d5c225c6e5c6e5b6f7065726174696f6e735d5c6e6d61785f6f70656e203d203130305c6e5c6e5b726f6c65732e6f7065726174696f6e735d5c6e6d656d62657273203d205b5c226f70735c225d5c6e616d656e64203d205b5c22616d6f756e745c225d5c6e6d6179203d205b5c6e202020205c22617070726f76655c222c205c227265736f6c76655c222c205c22616d656e645c222c205c2272657472795c222c205c22736b69705c222c205c22726571756573745f696e666f726d6174696f6e5c222c205c22636f6e6669726d5f646f6e655c222c205c22636f6e6669726d5f616273656e745c222c5c6e202020205c22636f6d70656e736174655c222c205c226163636570745c222c205c2263616e63656c5c222c205c2272656a6563745c222c205c22686f6c645c222c205c2272656c656173655c222c205c2261737369676e5c222c205c22657363616c6174655c222c205c22636c6173736966795c222c5c6e5d5c6e227dc420ba187509e766016f7e2b77df02aa042d00ff9412a9ad35a1d90b8ef2b79f6d5ec4202a88acbee3a5e9e7ad2cb9d6c44b9dec249bda26b85967a2a9d979dda22531df', 19);
INSERT INTO public.stored_events VALUES ('approved', 1, 'rledger:opened', '\x95c4e77b22736571223a32302c22616374696f6e223a22617070726f766564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325431393a30303a30305a222c227265636569766564223a22323032362d30332d30325431393a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41076315e94da07a2748e6daca2eb6f740dc4ba7b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22617070726f766564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b5d2c226f70656e223a747275652c22736f7572636573223a7b22696e766f696365223a2231227d7d2c2274696d65223a22323032362d30332d30325431393a30303a30305a227dc420067bb1bc8df0b3aace24b5f905da3c4a8ecc034e07e255212cdec9b88459eac4c42057564ece318ba23365b36a602bc7f53a67e5e0ccbff5f19c05d52f65513960cf', 20);
INSERT INTO public.stored_events VALUES ('approved', 2, 'rledger:recorded', '\x95c4e27b22736571223a32312c22616374696f6e223a22617070726f766564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22737465702e6164646564222c2274696d65223a22323032362d30332d30325431393a30323a30305a222c227265636569766564223a22323032362d30332d30325431393a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41045b3e499d13a2d84e718c1057a39af61c4ec7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22737465702e6164646564222c227375626a656374223a22617070726f766564222c2264617461223a7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d2c22617070726f76616c223a747275657d2c2274696d65223a22323032362d30332d30325431393a30323a30305a227dc42012809d00d863e38d08ad8d008772310fe448e216e90fed27a4b077b492c1e15cc420fa076cc1eb2b129b058bda30c0884e2000691c57065358aa65c1c8689b3d2c42', 21);
INSERT INTO public.stored_events VALUES ('approved', 3, 'rledger:recorded', '\x95c4e57b22736571223a32322c22616374696f6e223a22617070726f766564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22616374696f6e2e7365616c6564222c2274696d65223a22323032362d30332d30325431393a30343a30305a222c227265636569766564223a22323032362d30332d30325431393a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41098bd4af39334110d63fbe1b1990e237ec4727b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7365616c6564222c227375626a656374223a22617070726f766564222c2264617461223a7b7d2c2274696d65223a22323032362d30332d30325431393a30343a30305a227dc420d74bd601dfbab2c5110ff0fc798719181eb09599048017b8446044a6d1aac16dc420d88e9868d1036e1c3b475b26f91c0bcd247efe12b1f333771b2b48ca488ab933', 22);
INSERT INTO public.stored_events VALUES ('approved', 4, 'rledger:recorded', '\x95c4e67b22736571223a32332c22616374696f6e223a22617070726f766564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22736f757263652e6368616e676564222c2274696d65223a22323032362d30332d30325431393a30363a30305a222c227265636569766564223a22323032362d30332d30325431393a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410dc21286e0f0611003c6ef4718ee8d839c48c7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22736f757263652e6368616e676564222c227375626a656374223a22617070726f766564222c2264617461223a7b22736f7572636573223a7b22696e766f696365223a2232227d7d2c2274696d65223a22323032362d30332d30325431393a30363a30305a227dc4204265722853cf35a4126cdbb8e845431442e6da243742c2a8a395da56af0f263fc42037299729ff07653525024690820dd17d835d9fdcd0454d5fb0309872e717057f', 23);
INSERT INTO public.stored_events VALUES ('approved', 5, 'rledger:recorded', '\x95c4eb7b22736571223a32342c22616374696f6e223a22617070726f766564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431393a30383a30305a222c227265636569766564223a22323032362d30332d30325431393a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226e6f745f617574686f72697a6564227dc410c6e9d82fafbcb072e5af7aaac8a504dec4a77b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22617070726f766564222c2264617461223a7b226163746f72223a226775657374222c2263686f696365223a22617070726f7665222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325431393a30383a30305a227dc420035472a483873e7f0accfc08f5b3d8d8bacb9c8a3d4f07bed61fbd527283b544c420169ef7cdced12b4ded4e5679c5614b86f1f84f112a19cd9edbebfe3b91d2c69d', 24);
INSERT INTO public.stored_events VALUES ('approved', 6, 'rledger:recorded', '\x95c5013c7b22736571223a32352c22616374696f6e223a22617070726f766564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431393a31303a30305a222c227265636569766564223a22323032362d30332d30325431393a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22736f7572636573223a2231386334383734643532393462356334643732313436346363623534636164313364633230326436626332346539366464383832666532343435356433386631227d7dc4109f88d091de54df1eebfe83e8e512f9d4c4a57b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22617070726f766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22617070726f7665222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325431393a31303a30305a227dc4209ea0847bf56ad9df118453717031990b4b1fa27dd3f9ccedb0af603862d09b14c4208ecafec8a67a20faf73566401ff418e13a511459eff8ab1d777531a534347055', 25);
INSERT INTO public.stored_events VALUES ('approved', 7, 'rledger:recorded', '\x95c501047b22736571223a32362c22616374696f6e223a22617070726f766564222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325431393a31323a30305a222c227265636569766564223a22323032362d30332d30325431393a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4109cd3c317548568ea288e6b481bacb35cc48e7b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22617070726f766564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325431393a31323a30305a227dc4206e3f1c5cd68ae7d75278b0f86166c63bd5eb2469a6a999062caea66a066f2f37c42002270eb9e6e22f67944c4d826a5e073306b341cb00ebbf7aa57e81efc1325edb', 26);
INSERT INTO public.stored_events VALUES ('approved', 8, 'rledger:recorded', '\x95c4e97b22736571223a32372c22616374696f6e223a22617070726f766564222c226e223a382c22736f75726365223a2270617961626c6573222c226964223a2238222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30325431393a31343a30305a222c227265636569766564223a22323032362d30332d30325431393a31343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4102231a4fbe78c79a2c1ff32eec456ec30c4b67b226964223a2238222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22617070726f766564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c227265666572656e6365223a2254582d31222c22726573706f6e7365223a7b22666565223a307d7d2c2274696d65223a22323032362d30332d30325431393a31343a30305a227dc420f4e2c23ce85a31d08b83459aedaa9e3fe5b81b31353b7f4ad0a78ea392b5aa9cc420fbe60b0b58d2bdb3106f060def3909b8f61e0436e894e306380d55e1deaa1f60', 27);
INSERT INTO public.stored_events VALUES ('resolved', 1, 'rledger:opened', '\x95c4e77b22736571223a32382c22616374696f6e223a227265736f6c766564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432303a30303a30305a222c227265636569766564223a22323032362d30332d30325432303a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410bd42f9fb32839f73318d8f20e94a9c27c501037b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a227265736f6c766564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325432303a30303a30305a227dc4206cacc3db427da8b95d3790588fcb7da96b1d23e844ef0b8ae31769aae3f83080c4209315ee757a0ed4e688683641552a04b784feadd122bf67a4677df0dbfb3f5b3f', 28);
INSERT INTO public.stored_events VALUES ('resolved', 2, 'rledger:recorded', '\x95c4e87b22736571223a32392c22616374696f6e223a227265736f6c766564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22657863657074696f6e2e726169736564222c2274696d65223a22323032362d30332d30325432303a30323a30305a222c227265636569766564223a22323032362d30332d30325432303a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410bc8e454267423eb889fe31649bb57970c4c47b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22657863657074696f6e2e726169736564222c227375626a656374223a227265736f6c766564222c2264617461223a7b22636f6465223a226e6f5f6f72646572222c2263617465676f7279223a22627573696e657373222c226e65656473223a5b226f72646572225d2c2265766964656e6365223a7b22726f7773223a307d7d2c2274696d65223a22323032362d30332d30325432303a30323a30305a227dc4202e1ef9ace14dbfe17994104ca8e930b845526af5ec7b5f08cc910691a967c31ac42004444b574935f40fb4f803221256a2c07420cc6df1703c210b8a4e848a74f116', 29);
INSERT INTO public.stored_events VALUES ('resolved', 3, 'rledger:recorded', '\x95c4e47b22736571223a33302c22616374696f6e223a227265736f6c766564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a30343a30305a222c227265636569766564223a22323032362d30332d30325432303a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4109a4dffb4ecb7c3651329c90cf99d92f3c4c37b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22726571756573745f696e666f726d6174696f6e222c22726561736f6e223a22636865636b6564222c226e65656473223a5b226275796572225d7d2c2274696d65223a22323032362d30332d30325432303a30343a30305a227dc4209060eb33fe939b04175331e069b86c62d5c9dba36e899e21648a8f7b0a663d8fc420ba6426d478f008995e6f3b757dfd6ca495b3410f3e846198f7697cfc2203e2af', 30);
INSERT INTO public.stored_events VALUES ('resolved', 4, 'rledger:recorded', '\x95c4ec7b22736571223a33312c22616374696f6e223a227265736f6c766564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22696e666f726d6174696f6e2e70726f7669646564222c2274696d65223a22323032362d30332d30325432303a30363a30305a222c227265636569766564223a22323032362d30332d30325432303a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410296c41755da65aa14e24f16f31dcb8dcc4a07b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22696e666f726d6174696f6e2e70726f7669646564222c227375626a656374223a227265736f6c766564222c2264617461223a7b226669656c6473223a7b226f72646572223a22504f2d31222c226275796572223a22422d31227d7d2c2274696d65223a22323032362d30332d30325432303a30363a30305a227dc420ba741ff33e0ada2c00f112722875a311ae1a136d4702e91bc4526d572690452bc4205ed9c9ad433004954c438b37bf5248a7e777cd18a4a55c480a25a5b7734478df', 31);
INSERT INTO public.stored_events VALUES ('resolved', 5, 'rledger:recorded', '\x95c501017b22736571223a33322c22616374696f6e223a227265736f6c766564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a30383a30305a222c227265636569766564223a22323032362d30332d30325432303a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22636f6465223a226e6f5f6f72646572227d7dc41042ddb7f8def22e96d925fabb73a9e8dbc4b77b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a227265736f6c7665222c22726561736f6e223a22636865636b6564222c22636f6465223a226e6f5f6f72646572227d2c2274696d65223a22323032362d30332d30325432303a30383a30305a227dc4209b53233b8dbf828d5d77d11084e6dad9af55d61aa29f80723ba3db2d6acc93bcc420f9a94eace3421f18d67b18c172070d5d1d8eee0ddaa9c895bf48636e02b685b6', 32);
INSERT INTO public.stored_events VALUES ('resolved', 6, 'rledger:recorded', '\x95c4e47b22736571223a33332c22616374696f6e223a227265736f6c766564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a31303a30305a222c227265636569766564223a22323032362d30332d30325432303a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc41079613ea7da23d36911d774a21fc9ed0fc4a27b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22686f6c64222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325432303a31303a30305a227dc4201e1f9a0e5c58975b6db558ef8fb139cf34b7406e12944e6dca8d6cb3a7573c53c420a16e6e5abcdb40f6ff3ec80c9032d29d91282d735aab4ab658fb7a26b7ded02f', 33);
INSERT INTO public.stored_events VALUES ('resolved', 7, 'rledger:recorded', '\x95c4e47b22736571223a33342c22616374696f6e223a227265736f6c766564222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a31323a30305a222c227265636569766564223a22323032362d30332d30325432303a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4105f2e6338a318c42c5d41d2a55facd37dc4a57b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2272656c65617365222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325432303a31323a30305a227dc420a7c623f0ec40b9d9951c616ff3e5d9805c5fd7d48d8fc71354ca704d1942fe72c420a1545e5b4750e588dce687cf94688176e858f706e3cc630155c9b406a7eaa546', 34);
INSERT INTO public.stored_events VALUES ('amended', 1, 'rledger:opened', '\x95c4e67b22736571223a33352c22616374696f6e223a22616d656e646564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432313a30303a30305a222c227265636569766564223a22323032362d30332d30325432313a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4108c25fa1ea7f5264ab9131c93c66d8c64c5013f7b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22616d656e646564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d2c7b226e616d65223a226d61696c222c2264657374696e6174696f6e223a226d61696c222c22656666656374223a226e6f74696669636174696f6e227d5d7d2c2274696d65223a22323032362d30332d30325432313a30303a30305a227dc420042c7af3cc5041f28c634626637ab92b92b166971c4008097ac0223d49e2bb62c420ff395408ce537453fdcb240d1c367a3056ec9b8224764d95dc0f5fdb50b84afc', 35);
INSERT INTO public.stored_events VALUES ('amended', 2, 'rledger:recorded', '\x95c501037b22736571223a33362c22616374696f6e223a22616d656e646564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432313a30323a30305a222c227265636569766564223a22323032362d30332d30325432313a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410c38a5bb73ec88b6a6fc8e30b7f35aaa2c48d7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325432313a30323a30305a227dc4200bae5fbf51d3bbf38e19de8d4b7f9e8c1251f96baf13969e249b45e0bda950cec420280cd4e05f4a204d9e1c74e3a9e4117d5db3e934be6be0377255efedaf18c97b', 36);
INSERT INTO public.stored_events VALUES ('amended', 3, 'rledger:recorded', '\x95c4e57b22736571223a33372c22616374696f6e223a22616d656e646564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432313a30343a30305a222c227265636569766564223a22323032362d30332d30325432313a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410fce586d2b5640331c26a69f956c171afc4977b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c22737461747573223a3432327d2c2274696d65223a22323032362d30332d30325432313a30343a30305a227dc42060f1c5dea0bcc6b85f2a326869deb923a11046151a24c94ee38965b1f62ae818c420d39bc5ffcaa5fdbfb2b74f49aba31f3a250924c20e9606856d8074a15c89cb64', 37);
INSERT INTO public.stored_events VALUES ('amended', 4, 'rledger:recorded', '\x95c501027b22736571223a33382c22616374696f6e223a22616d656e646564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a30363a30305a222c227265636569766564223a22323032362d30332d30325432313a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22726573746172746564223a5b22706179225d7d7dc410e7b5b9ecc428ab4decc21f5a5b9a291bc4c67b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22616d656e64222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c226669656c6473223a7b22616d6f756e74223a31317d7d2c2274696d65223a22323032362d30332d30325432313a30363a30305a227dc420359f5e0661a2092544d06866f98adf7b9271c090dcc44d0c2c9dfd66dd8bd126c420535043873ec3a7a1f63cd77e69a13ff99e6163ae08e92aa67e1c7fad028b338e', 38);
INSERT INTO public.stored_events VALUES ('amended', 5, 'rledger:recorded', '\x95c501037b22736571223a33392c22616374696f6e223a22616d656e646564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432313a30383a30305a222c227265636569766564223a22323032362d30332d30325432313a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4105e60f81f274b3647319ab113793dc615c48d7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30325432313a30383a30305a227dc42067d6dbe59499ec54a148df9b4e30a9fd099a486644b061115d87ea304d0eb6cbc4209c3f882ab0d924c3ce5a100630268527d25b4b2f8d0fa576a0851a799083a756', 39);
INSERT INTO public.stored_events VALUES ('amended', 6, 'rledger:recorded', '\x95c4e57b22736571223a34302c22616374696f6e223a22616d656e646564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432313a31303a30305a222c227265636569766564223a22323032362d30332d30325432313a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410b77ced3465455af1cc74737250a11ba7c49f7b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a322c226572726f72223a227065726d697373696f6e227d2c2274696d65223a22323032362d30332d30325432313a31303a30305a227dc420ec9b798cbdd81ea6e3534c415b66781f5c537d1b50cad187734b0fa2f0f223acc420fdfe292363f35516d53e4345dc30f9b0e9f3d80dc1cc230d38074a39dc17cb6e', 40);
INSERT INTO public.stored_events VALUES ('amended', 7, 'rledger:recorded', '\x95c4e37b22736571223a34312c22616374696f6e223a22616d656e646564222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a31323a30305a222c227265636569766564223a22323032362d30332d30325432313a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4105c5f802364f53667d0eb6995bbb0e562c4bd7b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636c617373696679222c22726561736f6e223a22636865636b6564222c226361757365223a226578706972656420746f6b656e227d2c2274696d65223a22323032362d30332d30325432313a31323a30305a227dc42080e2d58b3530a4e9dcc9e78dab2d97f3484bff8d324324d36a5b25af11dee241c4203b0f41e1ec445613c121570bef79934315b32ab2c7df79fe99d4260d887213b0', 41);
INSERT INTO public.stored_events VALUES ('amended', 8, 'rledger:recorded', '\x95c501027b22736571223a34322c22616374696f6e223a22616d656e646564222c226e223a382c22736f75726365223a2270617961626c6573222c226964223a2238222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a31343a30305a222c227265636569766564223a22323032362d30332d30325432313a31343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22726573746172746564223a5b22706179225d7d7dc410ea4c0da7b2c03013612263a9b71ef9efc4be7b226964223a2238222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a227265747279222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c226e65775f6b6579223a747275657d2c2274696d65223a22323032362d30332d30325432313a31343a30305a227dc420ef4481bac793ef0b1d071db1051812707c7717d3a8be67acba067966d9c4acc2c420fbab9eea2c24e813e06b031b05f0f08aa459845e70aa60f0e266801e51b07bca', 42);
INSERT INTO public.stored_events VALUES ('amended', 9, 'rledger:recorded', '\x95c501037b22736571223a34332c22616374696f6e223a22616d656e646564222c226e223a392c22736f75726365223a2270617961626c6573222c226964223a2239222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432313a31363a30305a222c227265636569766564223a22323032362d30332d30325432313a31363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410ac65e35bfe9ce1ce0b33702e14d43153c48d7b226964223a2239222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a337d2c2274696d65223a22323032362d30332d30325432313a31363a30305a227dc420df112ebc1bc2efd8bb1c7105e4cd9e4c708f6024a856302170e1157b1320feb2c420ae9548a9578cc7e802796c57e2179cb004580d467b4729239a71a5f99e0ffadb', 43);
INSERT INTO public.stored_events VALUES ('amended', 10, 'rledger:recorded', '\x95c4ea7b22736571223a34342c22616374696f6e223a22616d656e646564222c226e223a31302c22736f75726365223a2270617961626c6573222c226964223a223130222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30325432313a31383a30305a222c227265636569766564223a22323032362d30332d30325432313a31383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4101eeaaf334d309e9b882fa9a54ed6571ec4a17b226964223a223130222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a332c227265666572656e6365223a2254582d33227d2c2274696d65223a22323032362d30332d30325432313a31383a30305a227dc420c5c00ca04bfac9607b76943686ae4592f6c9c90647bb6c944de46c4579b0d8c1c4200a1685dbfe1eb9f84a274b58c0d71ffcf096b951adf146d9e85e1b79db3e13a4', 44);
INSERT INTO public.stored_events VALUES ('amended', 11, 'rledger:recorded', '\x95c4e57b22736571223a34352c22616374696f6e223a22616d656e646564222c226e223a31312c22736f75726365223a2270617961626c6573222c226964223a223131222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a32303a30305a222c227265636569766564223a22323032362d30332d30325432313a32303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4103e22fcb84583c0f70f61bb4ead808f61c4b07b226964223a223131222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22736b6970222c22726561736f6e223a22636865636b6564222c2273746570223a226d61696c227d2c2274696d65223a22323032362d30332d30325432313a32303a30305a227dc420aeb51459f8ef6e3e922d09321aae17e85321d8b12e7241a91cdc41eee0b8b30ec420f4f13af7ed13b1f9d4c9e07f9100de45c36fcefd442363eadadd0b5d8d442e85', 45);
INSERT INTO public.stored_events VALUES ('seen', 1, 'rledger:opened', '\x95c4e37b22736571223a34362c22616374696f6e223a227365656e222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432323a30303a30305a222c227265636569766564223a22323032362d30332d30325432323a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410353827a74f5eb22e15ce7c3f2dd95074c4ff7b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a227365656e222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325432323a30303a30305a227dc42026f288b9093fe95f3c10375280af490cfa3493b8559b8368c87dcd444e975a9ac420347f9bf2ea22c811dac86e7674deaa6527c0f9b5f689f52230bf4e6a33578ec2', 46);
INSERT INTO public.stored_events VALUES ('seen', 2, 'rledger:recorded', '\x95c501007b22736571223a34372c22616374696f6e223a227365656e222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432323a30323a30305a222c227265636569766564223a22323032362d30332d30325432323a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4106ed2140418f24c49b5e274565b867e10c48a7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a227365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325432323a30323a30305a227dc420f84472bfbde835d4705027c631e431f152b6f5106ba226e582b861ba5067739ec420a513c4a151418e7815af71bdecbd5d9ce46491f16055fb0d50ade16eeb18d9fd', 47);
INSERT INTO public.stored_events VALUES ('seen', 3, 'rledger:recorded', '\x95c4e27b22736571223a34382c22616374696f6e223a227365656e222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432323a30343a30305a222c227265636569766564223a22323032362d30332d30325432323a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4105893cfb24e88bd7128f0a2954be8bd1bc4a67b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a227365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30325432323a30343a30305a227dc4209c54029a7df5a83bb87090d35f8a1715301b8356d62e16864debfd10a0034d1cc420f011e9ae7b0b5fedac89fe54966157c3fe52bf07a0080dba2a07fb29ca35666f', 48);
INSERT INTO public.stored_events VALUES ('seen', 4, 'rledger:recorded', '\x95c4e07b22736571223a34392c22616374696f6e223a227365656e222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432323a30363a30305a222c227265636569766564223a22323032362d30332d30325432323a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc41079c850224ba500fd1158c81f876237c8c4c67b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6e6669726d5f646f6e65222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c227265666572656e6365223a2254582d31227d2c2274696d65223a22323032362d30332d30325432323a30363a30305a227dc420633a864b45a7c05f83e1d1b64c3c031f9b71fd6fc32606d321302be68e53b32dc420cab60ca04b2fc291c0784c45ec4d58294e16a5a94c462fae6e523b6ee68b404d', 49);
INSERT INTO public.stored_events VALUES ('not seen', 1, 'rledger:opened', '\x95c4e77b22736571223a35302c22616374696f6e223a226e6f74207365656e222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432333a30303a30305a222c227265636569766564223a22323032362d30332d30325432333a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4100aed11bb7d9aa5d0984fffbeafe89eb8c501037b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325432333a30303a30305a227dc4205b5226d39cb98d67910be10235463a86d9256fcd40594e94ed2d4027a26ce741c420f780f9021206d517056e310e93496945f435154373596fa02b9b62edc5952fff', 50);
INSERT INTO public.stored_events VALUES ('not seen', 2, 'rledger:recorded', '\x95c501047b22736571223a35312c22616374696f6e223a226e6f74207365656e222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432333a30323a30305a222c227265636569766564223a22323032362d30332d30325432333a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410919578f8d9fe0f577533629fb2cf4e60c48e7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325432333a30323a30305a227dc4207263b213f26be7b6c486c0e2703349f12a4ca4313fb2ffb4ac485bfdee65a9ddc42009f65a4a06488dd9b85ca52240ab036566326c6517ded4b054cd987135c5a9ca', 51);
INSERT INTO public.stored_events VALUES ('not seen', 3, 'rledger:recorded', '\x95c4e67b22736571223a35322c22616374696f6e223a226e6f74207365656e222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432333a30343a30305a222c227265636569766564223a22323032362d30332d30325432333a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410e93a12195a26b54f676d96110c099b5cc4aa7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30325432333a30343a30305a227dc420e70f99713e613463d0c4544d8b448b07e7eb9c2a09df0df9288db2612c2ec3d7c42050d962d9e287bde7f3bcf3f8a9feb7f85a8cee2ac681e9c14848905a9279b9cd', 52);
INSERT INTO public.stored_events VALUES ('not seen', 4, 'rledger:recorded', '\x95c4e67b22736571223a35332c22616374696f6e223a226e6f74207365656e222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432333a30363a30305a222c227265636569766564223a22323032362d30332d30325432333a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a22746f6f5f6561726c79227dc410b90f1d51d27fe9a3dff3be48296ccabec4b97b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6e6669726d5f616273656e74222c22726561736f6e223a22636865636b6564222c2273746570223a22706179227d2c2274696d65223a22323032362d30332d30325432333a30363a30305a227dc420b74df9835b7b86704a7bec27589a277e12dda312cdc7af34cd5cadc633e8d931c420d39283c3e5d8d7e0e560e298ca89141235ae5d9f56765daf078ba02d9a50ab64', 53);
INSERT INTO public.stored_events VALUES ('not seen', 5, 'rledger:recorded', '\x95c4e27b22736571223a35342c22616374696f6e223a226e6f74207365656e222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226e6f74652e6164646564222c2274696d65223a22323032362d30332d30325432333a30383a30305a222c227265636569766564223a22323032362d30332d30325432333a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41018f9cba57cc9341b78676a595c0e0c4ec49e7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226e6f74652e6164646564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2274657874223a2257616974696e6720666f7220697420746f20736574746c65227d2c2274696d65223a22323032362d30332d30325432333a30383a30305a227dc420d31d5fc86ae2bc2c0983cc13f52d87c1cd7a4bbac7ccbc79df7d5ca3e83f8615c420834947f06171e513d9d2a1ff39f86350803cc63bff9e7c7dbef4895b30f4e452', 54);
INSERT INTO public.stored_events VALUES ('not seen', 6, 'rledger:recorded', '\x95c4e47b22736571223a35352c22616374696f6e223a226e6f74207365656e222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432333a31303a30305a222c227265636569766564223a22323032362d30332d30325432333a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4103f7f848a1209c780eac61ed0ed327fbbc4b97b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6e6669726d5f616273656e74222c22726561736f6e223a22636865636b6564222c2273746570223a22706179227d2c2274696d65223a22323032362d30332d30325432333a31303a30305a227dc420a4939f62e062d54e89d38db7f7c697e6649817fc895984be63bf3186ed6752b7c42051042649e87b00f18678a4d85a971c9460dc990b2879004e5b7dc880b299fc1e', 55);
INSERT INTO public.stored_events VALUES ('not seen', 7, 'rledger:recorded', '\x95c4f07b22736571223a35362c22616374696f6e223a226e6f74207365656e222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432333a31323a30305a222c227265636569766564223a22323032362d30332d30325432333a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b7d7dc410f3da3563c4bbc7b7c38bc3bc3f4d6440c4a47b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2263616e63656c222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325432333a31323a30305a227dc42027da1c9f0fb7d26c4e7279c11fd106a98388d97f286062c79c64cc02c756d872c420c5297b64b6effa44583a4c56765d4d9e847e606564d97394a9d7b459f9cad046', 56);
INSERT INTO public.stored_events VALUES ('rejected', 1, 'rledger:opened', '\x95c4e77b22736571223a35372c22616374696f6e223a2272656a6563746564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430303a30303a30305a222c227265636569766564223a22323032362d30332d30335430303a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4107f1ef1ef29be39435b58806a3ef5d944c501037b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a2272656a6563746564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430303a30303a30305a227dc4201bee9095209f4f23b1beb614a7b74fffb6b578b9a891a3851c506ba0184c70a2c42076daf3b3eaeccd6c9484428e04fde80f2131017aff1d88aa3d75259ac6be3297', 57);
INSERT INTO public.stored_events VALUES ('rejected', 2, 'rledger:recorded', '\x95c4f07b22736571223a35382c22616374696f6e223a2272656a6563746564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430303a30323a30305a222c227265636569766564223a22323032362d30332d30335430303a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b7d7dc4109632fdf54d389d313b8b3265f01d0812c4a47b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a2272656a6563746564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2272656a656374222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30335430303a30323a30305a227dc42014f8a6eaa7ae7513595f1c83ff6a454d591ff56b6e0e79be76276c0fc73f0b60c420fd5bf593f47e02bbc52db02dd27c8d657fe1c652ea305b4f5b9391702c09322a', 58);
INSERT INTO public.stored_events VALUES ('compensated', 1, 'rledger:opened', '\x95c4ea7b22736571223a35392c22616374696f6e223a22636f6d70656e7361746564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430313a30303a30305a222c227265636569766564223a22323032362d30332d30335430313a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41092eddbed7f71ee7807bfa21ffac474bdc501067b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430313a30303a30305a227dc4200098d3bb09d86504f5afa25afe51aa7030a6660baee10e1da154fba266c72375c4207ed192ae3f092c3f55737083f452f47dad82afcff5ffb6b2fb6881311526d717', 59);
INSERT INTO public.stored_events VALUES ('compensated', 2, 'rledger:recorded', '\x95c501077b22736571223a36302c22616374696f6e223a22636f6d70656e7361746564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430313a30323a30305a222c227265636569766564223a22323032362d30332d30335430313a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410d24b3f6c7f7f81625af7ade70b12c289c4917b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430313a30323a30305a227dc4200eac3e8b33cf8c57decf6bf54ebe25acfd501ececa298a4a4953720e2569d284c420b2ca9d0e0ae6012e7a12534eea691aa73e53176818fa9686c62d3aa9d808cc58', 60);
INSERT INTO public.stored_events VALUES ('compensated', 3, 'rledger:recorded', '\x95c4ec7b22736571223a36312c22616374696f6e223a22636f6d70656e7361746564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430313a30343a30305a222c227265636569766564223a22323032362d30332d30335430313a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410e16f3d530beeeacfd3fef5cc70c987a9c4b97b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c227265666572656e6365223a2254582d31222c22726573706f6e7365223a7b22666565223a307d7d2c2274696d65223a22323032362d30332d30335430313a30343a30305a227dc42061aff6e54de519c0d3617c95354371e797e4c0af8f67f9676c35039f763a721bc420d4133b91a867ba2fdaa2e9de92b82190742948d39e3e452dca8993100051b4b9', 61);
INSERT INTO public.stored_events VALUES ('compensated', 4, 'rledger:recorded', '\x95c4e77b22736571223a36322c22616374696f6e223a22636f6d70656e7361746564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430313a30363a30305a222c227265636569766564223a22323032362d30332d30335430313a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc41072288f9afa37eaed99eca0e99ee9923fc4ff7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6d70656e73617465222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c2277697468223a7b226e616d65223a22726566756e64222c2264657374696e6174696f6e223a2262616e6b222c227061796c6f6164223a7b22616d6f756e74223a2d31307d7d7d2c2274696d65223a22323032362d30332d30335430313a30363a30305a227dc42066564b6c1f1d5cda16d70f4a1fabeb9605d726d4adddd010dbcb9534ceb0b906c4200f4ec5b58f7f661d6e4d785ad2e4901563e051338fcf846fabd53a7379b8b92f', 62);
INSERT INTO public.stored_events VALUES ('compensated', 5, 'rledger:recorded', '\x95c501077b22736571223a36332c22616374696f6e223a22636f6d70656e7361746564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430313a30383a30305a222c227265636569766564223a22323032362d30332d30335430313a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410ceee6ad31ed75b4cd5439f0afa799756c4947b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22726566756e64222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430313a30383a30305a227dc42003598fff4f69db9e984c26c24b8a8ea28d4ba8f2be95bc73e256fdd7f22efcd3c420248d249e0701f56f58b6c2fafc7b2e004faae6a086a6faad21332d6a938cd267', 63);
INSERT INTO public.stored_events VALUES ('compensated', 6, 'rledger:recorded', '\x95c4ec7b22736571223a36342c22616374696f6e223a22636f6d70656e7361746564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430313a31303a30305a222c227265636569766564223a22323032362d30332d30335430313a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410a589368c5911e6d3a7a1d4882e12fb21c4a77b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22726566756e64222c22617474656d7074223a312c227265666572656e6365223a2254582d32227d2c2274696d65223a22323032362d30332d30335430313a31303a30305a227dc4205c3e642c0310532b1a42f3c0aa841a047684945012ede0e02afd657189eec531c420f64dfe7ab457aee51dd0c9227a12b20a0e1cbc117fa74495e402c382b306c19b', 64);
INSERT INTO public.stored_events VALUES ('twice', 1, 'rledger:opened', '\x95c4e47b22736571223a36352c22616374696f6e223a227477696365222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430323a30303a30305a222c227265636569766564223a22323032362d30332d30335430323a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4109db3919d858347a0b8a08fdd74741736c501007b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a227477696365222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430323a30303a30305a227dc42048233fd0ffc122f4e9a30c731512bde505c4ac83f5fc283a0273ad01e8c6c6fdc420a4bef94ac09bf904cf9240714049b99c18d8af0a185603f48d5ff8deb5a73d5e', 65);
INSERT INTO public.stored_events VALUES ('twice', 2, 'rledger:recorded', '\x95c501017b22736571223a36362c22616374696f6e223a227477696365222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430323a30323a30305a222c227265636569766564223a22323032362d30332d30335430323a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4109b435b9f89f575ddd6217679c28b146ac48b7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430323a30323a30305a227dc4206e052906b0a4a01fc6b884ecaa8547a170a59ae3f9c007edd61c8ec13f21d3ecc420618f44214158a6304140a7e14b7765a9ff0614590819b122a07902b6f140004d', 66);
INSERT INTO public.stored_events VALUES ('twice', 3, 'rledger:recorded', '\x95c4e67b22736571223a36372c22616374696f6e223a227477696365222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430323a30343a30305a222c227265636569766564223a22323032362d30332d30335430323a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4108399fb59a9580b1a05d894ca2c24fa19c4b37b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c227265666572656e6365223a2254582d31222c22726573706f6e7365223a7b22666565223a307d7d2c2274696d65223a22323032362d30332d30335430323a30343a30305a227dc42099c97588edc088b23fadc531d0a298b3ae07355a9f7a2317378a42a183764716c42065b83838ce933b9ec72197353b49adf2ed4a518beb81c4c8691374719cd22718', 67);
INSERT INTO public.stored_events VALUES ('twice', 4, 'rledger:recorded', '\x95c4e47b22736571223a36382c22616374696f6e223a227477696365222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22617474656d70742e73746172746564222c2274696d65223a22323032362d30332d30335430323a30363a30305a222c227265636569766564223a22323032362d30332d30335430323a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4103568b70c6a59942cfee7f8144b95f373c4897b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e73746172746564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30335430323a30363a30305a227dc42068b18ca519dbd246c1dbf1363e3d336db063fbfd90b72355287bf20750c55c66c420c595bd99c44261476e099873ccd04c7e4164c009ed3fb0aa689ab0fabf1de584', 68);
INSERT INTO public.stored_events VALUES ('twice', 5, 'rledger:recorded', '\x95c4e67b22736571223a36392c22616374696f6e223a227477696365222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430323a30383a30305a222c227265636569766564223a22323032362d30332d30335430323a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41084d079b9b0f05ecc1363183d44768da5c49e7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a322c227265666572656e6365223a2254582d32227d2c2274696d65223a22323032362d30332d30335430323a30383a30305a227dc420d927053ac8b1ca3e6b79a29a179959b5eb4264753b2a248bc82275cd2d09065ec4208ab6a17fdd1533c832ec28e18d9723601535e851294f8dd053d415d35cd0ae3f', 69);
INSERT INTO public.stored_events VALUES ('twice', 6, 'rledger:recorded', '\x95c4e67b22736571223a37302c22616374696f6e223a227477696365222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22726561646261636b2e7265636f72646564222c2274696d65223a22323032362d30332d30335430323a31303a30305a222c227265636569766564223a22323032362d30332d30335430323a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41014b741d8e4069740c755d625164b2ddbc4ad7b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22726561646261636b2e7265636f72646564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22726573756c74223a22666f756e64222c227265666572656e636573223a5b2254582d31222c2254582d32225d7d2c2274696d65223a22323032362d30332d30335430323a31303a30305a227dc4202e61772d9080862161de41b1fac2defe2d0e70c181e3aa192b8390729cfa6ec4c420a7ab5de363f45bf6880bfb8e858c4c0de79c532f2db0c36b2e89b68b9e2f1ed8', 70);
INSERT INTO public.stored_events VALUES ('twice', 7, 'rledger:recorded', '\x95c501067b22736571223a37312c22616374696f6e223a227477696365222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430323a31323a30305a222c227265636569766564223a22323032362d30332d30335430323a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22636f6465223a226475706c69636174655f656666656374227d7dc410e950293d7608b4aa6ba998d1cea92967c4a17b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227477696365222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22616363657074222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30335430323a31323a30305a227dc420b8556927629432881ccff3e3a9456b9475c3fc4f85c12cd2116f2ebf4f3d2ff0c4209aa8e4cff69fab6e125f35ceb8ffdde7ce0235e68264ece61ce93624a3b70d83', 71);
INSERT INTO public.stored_events VALUES ('blind retry', 1, 'rledger:opened', '\x95c4ea7b22736571223a37322c22616374696f6e223a22626c696e64207265747279222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430333a30303a30305a222c227265636569766564223a22323032362d30332d30335430333a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41037273942b66231955b60f16c4e5f6048c501067b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430333a30303a30305a227dc420428f19621e51dbaadee592ce94e30bb8d5acda4ccbce3c1bf4c7d6c9cfe9591ec42062d99f9964c0114dc0dfda12c83a428c5dc917482938b53d62db4ce9fc8c24ec', 72);
INSERT INTO public.stored_events VALUES ('blind retry', 2, 'rledger:recorded', '\x95c501077b22736571223a37332c22616374696f6e223a22626c696e64207265747279222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430333a30323a30305a222c227265636569766564223a22323032362d30332d30335430333a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410f65e52deb37c11d36b8f83f186e206edc4917b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430333a30323a30305a227dc420eb14ea8326d004b6aa4e9866e607afe3d27cee8f3359cc1b3e855604dfecedcbc42054296b8997bdee187143a47afe91a60a1a84654a9682a5203ed59e371c7abf06', 73);
INSERT INTO public.stored_events VALUES ('blind retry', 3, 'rledger:recorded', '\x95c4e97b22736571223a37342c22616374696f6e223a22626c696e64207265747279222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30335430333a30343a30305a222c227265636569766564223a22323032362d30332d30335430333a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410965e1bb92adbfaa629166ddb55914bd0c4ad7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30335430333a30343a30305a227dc4205262a4cc5d98d3bf146673a38d70cc42953dae33db4083d0fddba1cba579f9f1c4209a01666a88a7a1dbf00ba36b87dc8a71a21290acbd31c93cb19e44757273f3a7', 74);
INSERT INTO public.stored_events VALUES ('blind retry', 4, 'rledger:recorded', '\x95c4ea7b22736571223a37352c22616374696f6e223a22626c696e64207265747279222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22617474656d70742e73746172746564222c2274696d65223a22323032362d30332d30335430333a30363a30305a222c227265636569766564223a22323032362d30332d30335430333a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410d00021759b23976656708eb07f9c6c0ac48f7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e73746172746564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30335430333a30363a30305a227dc42094e9223a343d015df79aef8f44ac723303fd8ae3ed263373553b13befee7cddac42097727ba5f3c8e45ae1d3e8bb758cb61c2dece1b618d020ab554af31c7ef22750', 75);
INSERT INTO public.stored_events VALUES ('blind retry', 5, 'rledger:recorded', '\x95c4ec7b22736571223a37362c22616374696f6e223a22626c696e64207265747279222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430333a30383a30305a222c227265636569766564223a22323032362d30332d30335430333a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410ae314f4fe05b984000a16f2edafab08cc4a47b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a322c227265666572656e6365223a2254582d32227d2c2274696d65223a22323032362d30332d30335430333a30383a30305a227dc4209a2f5b2c7a34fc7b67e9a5d8d32fa8093e4aee6c94e9a73bb1f38023d2b38afbc420fabdbd61976904252996c383c528492bde94825a51d7f6e4cb14211500a75f97', 76);
INSERT INTO public.stored_events VALUES ('unreadable', 1, 'rledger:opened', '\x95c4e97b22736571223a37372c22616374696f6e223a22756e7265616461626c65222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430343a30303a30305a222c227265636569766564223a22323032362d30332d30335430343a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410f34894a7d08d446d09bb8fbc96bf6c2ac501057b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22756e7265616461626c65222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430343a30303a30305a227dc4204b603745912c01aeb54b0a226eaf18a86546072a4c8af7f7b23d3731a82a4fecc4202daae784107541dbb6146c8aed78b649236e8d5b11adad14715a63a4c1a6cf8e', 77);
INSERT INTO public.stored_events VALUES ('digits', 1, 'rledger:opened', '\x95c4e57b22736571223a37382c22616374696f6e223a22646967697473222c226e223a312c22736f75726365223a22756e6b6e6f776e222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a226b61666b61222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410e003de8af932b2a632033618a0050e01c47e7b226964223a20312c202274797065223a2022616374696f6e2e7072657061726564222c20227375626a656374223a2022646967697473222c202264617461223a207b227374657073223a205b7b226e616d65223a20226d61696e222c20227061796c6f6164223a207b22616d6f756e74223a2031322e35307d7d5d7d7dc4201bed6ef1c519b8daf242d86f88374b756bb73e1ab2ba11c6322316729a226dc5c4204e96d242403f18858d536ced34ca14960920999179a53d9bd1338f3f5136e081', 78);
INSERT INTO public.stored_events VALUES ('unreadable', 2, 'rledger:recorded', '\x95c501257b22736571223a37392c22616374696f6e223a22756e7265616461626c65222c226e223a322c22736f75726365223a22246c6564676572222c226964223a2234363961623563656339653363643362376536663430333831323637316566636262666666663061333965633962393264326566313533663633303633396335222c2274797065223a2224646561642d6c6574746572222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a226b61666b61222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410cd8f802531124c356a0b1b659edfc91cc4f37b226572726f72223a224d697373696e672060617474656d707460202861742060646174616029222c227375626a656374223a22756e7265616461626c65222c2273697a65223a37392c22736861323536223a2234363961623563656339653363643362376536663430333831323637316566636262666666663061333965633962393264326566313533663633303633396335222c2268656164657273223a5b5d7d0a7b226964223a2022637574222c202274797065223a2022617474656d70742e737563636565646564222c20227375626a656374223a2022756e7265616461626c65222c202264617461223a207b7d7dc4208a90732d1e10b1c19492400b2b22e189c39ba44c4f3ae0389c5aad35c661ce6cc420167292a8175c90ee752036fc307ce351c0dfa63ea32fe64b11b1f7af8baeb9e6', 79);
INSERT INTO public.stored_events VALUES ('$dead-letters/036efd67de0bf0d9e4c86667d958413612de4fad78fbcf956f2f36541e64fce8', 1, 'rledger:opened', '\x95c501697b22736571223a38302c22616374696f6e223a2224646561642d6c6574746572732f30333665666436376465306266306439653463383636363764393538343133363132646534666164373866626366393536663266333635343165363466636538222c226e223a312c22736f75726365223a22246c6564676572222c226964223a2230333665666436376465306266306439653463383636363764393538343133363132646534666164373866626366393536663266333635343165363466636538222c2274797065223a2224646561642d6c6574746572222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a226b61666b61222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4107931abbb1cd37a6ab37f116d326b9f12c4af7b226572726f72223a22746865206576656e74206973206e6f74205554462d38202862797465203029222c227375626a656374223a6e756c6c2c2273697a65223a31372c22736861323536223a2230333665666436376465306266306439653463383636363764393538343133363132646534666164373866626366393536663266333635343165363466636538222c2268656164657273223a5b5d7d0aff00206e6f204a534f4e20617420616c6cc420c47120448fff55f8325ba7268a82d3511c7b6f07e7ec68570b15fe77817209ffc420a5e9efad961c6ce55a798452fa4d65c9539903e4818b18e83cd1b56768752acf', 80);
INSERT INTO public.stored_events VALUES ('erased', 2, 'rledger:recorded', '\x95c501027b22736571223a31322c22616374696f6e223a22657261736564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325431303a30323a30305a222c227265636569766564223a22323032362d30332d30325431303a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc0c0c420aa3a2253240737123d5958aa07b9f104b904ded74790fb05c372f392ec073168c4202929c2c98a0aa95475da0ff47a479bf7124a4f200255a6798077cb22ff4aa008', 12);
INSERT INTO public.stored_events VALUES ('erased', 3, 'rledger:recorded', '\x95c4e77b22736571223a31332c22616374696f6e223a22657261736564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30325431303a30343a30305a222c227265636569766564223a22323032362d30332d30325431303a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc0c0c420d34f0d5472136756ed536af4cbd77d4f0633efb7e3a3ac0ab93fa654d340a50dc4201ea5b64454347639ee05198d48844dba63bb511bb3b95eb43b85d97f295cb86c', 13);
INSERT INTO public.stored_events VALUES ('erased', 4, 'rledger:recorded', '\x95c4e37b22736571223a38312c22616374696f6e223a22657261736564222c226e223a342c22736f75726365223a22246c6564676572222c226964223a2234222c2274797065223a2224616374696f6e2e657261736564222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a22636c69222c226f726967696e223a226572617365222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410df6c4264e357357eb635f28503a52ea6c4cc7b226163746f72223a2270726976616379222c22776879223a22657261737572652072657175657374222c227374617465223a22636f6d706c65746564222c22726561736f6e223a22636f6e6669726d6564222c22776f726b666c6f77223a2270617961626c6573222c227072696f72697479223a226e6f726d616c222c226f70656e6564223a22323032362d30332d30325431303a30303a30305a222c22636c6f736564223a22323032362d30332d30325431303a30343a30305a222c226272656163686573223a5b5d7dc420e76406d25fdba2d6187773b22696aa34ceb2caea8de12f3964995f1df6c63e54c4202325e8e2b2a29ff6ad900f47e1cf42ac2e45aa5eb68b04a9b711bb559024577c', 81);
INSERT INTO public.stretches VALUES ('read-back', 2, 'blocker', 'unconfirmed_attempt@bank', 1772442360000000, 1772442600000000, NULL);
INSERT INTO public.stretches VALUES ('read-back', 3, 'doubt', 'pay', 1772442360000000, 1772442600000000, 'found');
INSERT INTO public.stretches VALUES ('approved', 2, 'blocker', 'approval_required@payables', 1772478120000000, 1772478360000000, NULL);
INSERT INTO public.stretches VALUES ('approved', 3, 'blocker', 'inputs_changed@payables', 1772478360000000, 1772478600000000, NULL);
INSERT INTO public.stretches VALUES ('resolved', 2, 'blocker', 'no_order@payables', 1772481720000000, 1772482080000000, NULL);
INSERT INTO public.stretches VALUES ('resolved', 4, 'blocker', 'held@payables', 1772482200000000, 1772482320000000, NULL);
INSERT INTO public.stretches VALUES ('amended', 2, 'blocker', 'rejected_input@bank', 1772485440000000, 1772485560000000, NULL);
INSERT INTO public.stretches VALUES ('amended', 4, 'blocker', 'permission_denied@bank', 1772485800000000, 1772486040000000, NULL);
INSERT INTO public.stretches VALUES ('seen', 2, 'blocker', 'unconfirmed_attempt@bank', 1772489040000000, 1772489160000000, NULL);
INSERT INTO public.stretches VALUES ('seen', 3, 'doubt', 'pay', 1772489040000000, 1772489160000000, 'person');
INSERT INTO public.stretches VALUES ('not seen', 2, 'blocker', 'unconfirmed_attempt@bank', 1772492640000000, 1772493000000000, NULL);
INSERT INTO public.stretches VALUES ('not seen', 3, 'doubt', 'pay', 1772492640000000, 1772493000000000, 'person');
INSERT INTO public.stretches VALUES ('twice', 2, 'blocker', 'possible_duplicate@bank', 1772503560000000, 1772503680000000, NULL);
INSERT INTO public.stretches VALUES ('twice', 3, 'doubt', 'pay', 1772503560000000, 1772503680000000, 'found');
INSERT INTO public.stretches VALUES ('twice', 4, 'blocker', 'duplicate_effect@bank', 1772503680000000, 1772503920000000, NULL);
INSERT INTO public.stretches VALUES ('blind retry', 2, 'blocker', 'unconfirmed_attempt@bank', 1772507040000000, 1772507160000000, NULL);
INSERT INTO public.tokens VALUES ('3e702ed12919', '9f6ec7457b9f72229f3d0468b4988225adbc2d944be26b2fde870414330b3de5', 'ops', 'read decide', 1772528400000000, NULL);
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (action);
ALTER TABLE ONLY public.alerts_told
    ADD CONSTRAINT alerts_told_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.alerts_unsent
    ADD CONSTRAINT alerts_unsent_id_key UNIQUE (id);
ALTER TABLE ONLY public.alerts_unsent
    ADD CONSTRAINT alerts_unsent_pkey PRIMARY KEY (place);
ALTER TABLE ONLY public.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.episodes
    ADD CONSTRAINT episodes_pkey PRIMARY KEY (action, place);
ALTER TABLE ONLY public.identifiers
    ADD CONSTRAINT identifiers_pkey PRIMARY KEY (action, place);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.remarks
    ADD CONSTRAINT remarks_pkey PRIMARY KEY (action, n, place);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.standings
    ADD CONSTRAINT standings_pkey PRIMARY KEY (action, starts);
ALTER TABLE ONLY public.stored_events
    ADD CONSTRAINT stored_events_originator_id_originator_version_key UNIQUE (originator_id, originator_version);
ALTER TABLE ONLY public.stored_events
    ADD CONSTRAINT stored_events_pkey PRIMARY KEY (notification_id);
ALTER TABLE ONLY public.stretches
    ADD CONSTRAINT stretches_pkey PRIMARY KEY (action, place);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
