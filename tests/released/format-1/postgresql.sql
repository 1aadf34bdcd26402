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
INSERT INTO public.actions VALUES ('outside', 'payables', 1, 1772510400000000, 1772510520000000, 2, NULL, NULL, 1, 0, 0, 0, 0, 0, NULL, '', 'other bank', '
key=outside:pay:v1
', 1772514120000000, '[[["outside",3,2,1772514120000000,"first_attempt@payables","first_attempt","business","other bank",1800000000,5,null,null,1772514120000000,null,null,null,null,null,0]],[["outside",4,"blocker","first_attempt@payables",1772514120000000,null,null]]]');
INSERT INTO public.actions VALUES ('overdue', 'payables', 1, 1772514000000000, 1772514240000000, 3, NULL, NULL, 1, 0, 0, 0, 0, 0, NULL, '', 'bank', '
key=overdue:pay:v1
', 1772517840000000, '[[["overdue",4,3,1772517840000000,"first_attempt@payables","first_attempt","business","bank",1800000000,5,null,null,1772517840000000,null,null,null,null,null,0]],[["overdue",5,"blocker","first_attempt@payables",1772517840000000,null,null]]]');
INSERT INTO public.actions VALUES ('given up', 'payables', 1, 1772517600000000, 1772518080000000, 5, NULL, NULL, 1, 1, 1, 3, 1, 0, NULL, '', 'bank', '
key=given up:pay:v1
reference=TX-1
key=given up:refund:v1
', 1772518080000000, '[[["given up",1,5,1772518080000000,"effects_standing@payables","effects_standing","business","bank",1800000000,5,null,1772518080000000,1772521680000000,null,null,null,null,null,0]],[["given up",2,"blocker","effects_standing@payables",1772518080000000,null,null]]]');
INSERT INTO public.actions VALUES ('unreadable', 'payables', 1, 1772521200000000, 1772521200000000, 2, NULL, NULL, 1, 0, 0, 0, 0, 0, NULL, '', 'bank', '
key=unreadable:pay:v1
', 1772521200000000, '[[["unreadable",1,2,1772521200000000,"unreadable_event@payables","unreadable_event","invalid","default",1800000000,5,null,1772521200000000,1772524800000000,null,null,null,null,null,0]],[["unreadable",2,"blocker","unreadable_event@payables",1772521200000000,null,null]]]');
INSERT INTO public.actions VALUES ('digits', 'default', 1, 1772528400000000, 1772528400000000, 2, NULL, NULL, 1, 1, 1, 0, 0, 0, NULL, '', 'default', '
key=digits:main:v1
', 1772528700000000, '[[["digits",1,2,1772528700000000,"unconfirmed_attempt@default","unconfirmed_attempt","unknown_outcome","default",1800000000,3,null,null,1772532300000000,null,null,null,null,null,0]],[["digits",3,"doubt","main",1772528700000000,null,null],["digits",2,"blocker","unconfirmed_attempt@default",1772528700000000,null,null]]]');
INSERT INTO public.actions VALUES ('erased', 'payables', 1, 1772445600000000, 1772445840000000, 4, 'completed', 'confirmed', 0, 0, 0, 0, 0, 0, NULL, '', '', '
', NULL, NULL);
INSERT INTO public.alerts_told VALUES ('possible_duplicate@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"possible_duplicate@bank","reason":"possible_duplicate","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-03T03:08:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-03T03:08:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_told VALUES ('unconfirmed_attempt@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unconfirmed_attempt@bank","reason":"unconfirmed_attempt","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-02T11:04:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-02T11:08:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_told VALUES ('effects_standing@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"effects_standing@payables","reason":"effects_standing","state":"needs_decision","next":"decide","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-03T06:08:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-03T06:08:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_told VALUES ('unreadable_event@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unreadable_event@payables","reason":"unreadable_event","state":"needs_decision","next":"decide","destination":"default","owner":"operations","count":1,"oldest":"2026-03-03T07:00:00Z","due":"2026-03-03T09:30:00Z","clock":"2026-03-03T07:00:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_told VALUES ('first_attempt@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"first_attempt@payables","reason":"first_attempt","state":"ready","next":"attempt","destination":"bank","owner":"operations","count":3,"oldest":"2026-03-02T20:12:00Z","due":"2026-03-03T09:12:00Z","clock":"2026-03-02T20:12:00Z","stage":2},"reasons":[]}');
INSERT INTO public.alerts_unsent VALUES (1, 'msg_ded8463a4b64413c939ea8f13f1e227e', 'unconfirmed_attempt@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unconfirmed_attempt@bank","reason":"unconfirmed_attempt","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-02T11:04:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-02T11:08:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.alerts_unsent VALUES (2, 'msg_edcf7d9506564a069f6c713f3f5e5388', 'first_attempt@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"first_attempt@payables","reason":"first_attempt","state":"ready","next":"attempt","destination":"bank","owner":"operations","count":3,"oldest":"2026-03-02T20:12:00Z","due":"2026-03-03T09:12:00Z","clock":"2026-03-02T20:12:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.alerts_unsent VALUES (3, 'msg_353ae8cab00c4e3699c4544903971645', 'possible_duplicate@bank', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"possible_duplicate@bank","reason":"possible_duplicate","state":"outcome_unknown","next":"reconcile","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-03T03:08:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-03T03:08:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.alerts_unsent VALUES (4, 'msg_0e31400380094a00952df3d47041729d', 'effects_standing@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"effects_standing@payables","reason":"effects_standing","state":"needs_decision","next":"decide","destination":"bank","owner":"operations","count":1,"oldest":"2026-03-03T06:08:00Z","due":"2026-03-03T09:08:00Z","clock":"2026-03-03T06:08:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.alerts_unsent VALUES (5, 'msg_70fd2ceb697d47fb9729dade8a5a6be2', 'unreadable_event@payables', '{"kind":"blocker.opened","time":"2026-03-03T09:00:00Z","cause":{"id":"unreadable_event@payables","reason":"unreadable_event","state":"needs_decision","next":"decide","destination":"default","owner":"operations","count":1,"oldest":"2026-03-03T07:00:00Z","due":"2026-03-03T09:30:00Z","clock":"2026-03-03T07:00:00Z","stage":2},"reasons":[]}', 0, 0);
INSERT INTO public.dead_letters VALUES (89, '469ab5cec9e3cd3b', 'unreadable', 2, 'unreadable', 'test', 'Missing `attempt` (at `data`)', 79, 1772528400000000);
INSERT INTO public.dead_letters VALUES (90, '036efd67de0bf0d9', '$dead-letters/036efd67de0bf0d9e4c86667d958413612de4fad78fbcf956f2f36541e64fce8', 1, NULL, 'test', 'the event is not UTF-8 (byte 0)', 17, 1772528400000000);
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
INSERT INTO public.episodes VALUES ('outside', 1, 1, 1772510400000000, 'unauthorized_step@other bank', 'unauthorized_step', 'policy', 'other bank', 1800000000, 5, 1772510520000000, 1772510400000000, NULL, 1772510520000000, 2, 'accept', NULL, NULL, 0);
INSERT INTO public.episodes VALUES ('overdue', 1, 1, 1772514000000000, 'deadline_passed@bank', 'deadline_passed', 'transient', 'bank', 1800000000, 5, 1772514240000000, 1772514000000000, NULL, 1772514240000000, 3, 'retry', NULL, NULL, 0);
INSERT INTO public.marks VALUES ('format', '1');
INSERT INTO public.marks VALUES ('projections', '3');
INSERT INTO public.marks VALUES ('duplicates', '1');
INSERT INTO public.marks VALUES ('consumed/recovery.events', '{"topic_id":"topic-1","offsets":{"0":7,"1":0}}');
INSERT INTO public.marks VALUES ('alerts', '1772528400000000 690f0aabc1a1433ba2be0b149c6e231f');
INSERT INTO public.remarks VALUES ('read-back', 5, 0, 1772442480000000, 'refusal', 'unconfirmed_attempt@bank', 'unconfirmed_attempt');
INSERT INTO public.remarks VALUES ('read-back', 9, 0, 1772442960000000, 'review', 'unconfirmed_attempt@bank', '{"expected":true,"detectable":null,"contained":true,"classified_correctly":null,"work_preserved":null,"evidence_visible":null,"target_met":null,"follow_up":"Raise the timeout"}');
INSERT INTO public.remarks VALUES ('amended', 4, 0, 1772485560000000, 'amended', 'rejected_input@bank', 'amount');
INSERT INTO public.remarks VALUES ('amended', 7, 0, 1772485920000000, 'label', 'permission_denied@bank', 'expired token');
INSERT INTO public.standings VALUES ('in doubt/1', -62135596800000000, 253402300799999999, 1772449680000000, 'payables', 1, 0, 'outcome_unknown', 'unconfirmed_attempt', 'reconcile', 'pay', NULL, 'bank', 'unknown_outcome', 'unconfirmed_attempt@bank', 0, 1772449440000000, 1772449680000000, 1800000000, NULL, 'operations', 'operations', 'operations', 1);
INSERT INTO public.standings VALUES ('resolved', -62135596800000000, 1772485920000000, 1772482320000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'bank', 'business', NULL, 0, 1772482320000000, 1772482320000000, 1800000000, 1772485920000000, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('resolved', 1772485920000000, 253402300799999999, 1772482320000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'bank', 'business', 'first_attempt@payables', 0, 1772482320000000, 1772482320000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('blind retry', -62135596800000000, 253402300799999999, 1772507280000000, 'payables', 1, 0, 'outcome_unknown', 'possible_duplicate', 'reconcile', 'pay', NULL, 'bank', 'unknown_outcome', 'possible_duplicate@bank', 0, 1772507280000000, 1772507280000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('outside', -62135596800000000, 1772514120000000, 1772510520000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'other bank', 'business', NULL, 0, 1772510520000000, 1772510520000000, 1800000000, 1772514120000000, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('outside', 1772514120000000, 253402300799999999, 1772510520000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'other bank', 'business', 'first_attempt@payables', 0, 1772510520000000, 1772510520000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('overdue', -62135596800000000, 1772517840000000, 1772514240000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'bank', 'business', NULL, 0, 1772514240000000, 1772514240000000, 1800000000, 1772517840000000, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('overdue', 1772517840000000, 253402300799999999, 1772514240000000, 'payables', 1, 0, 'ready', 'first_attempt', 'attempt', 'pay', NULL, 'bank', 'business', 'first_attempt@payables', 0, 1772514240000000, 1772514240000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('given up', -62135596800000000, 253402300799999999, 1772518080000000, 'payables', 1, 0, 'needs_decision', 'effects_standing', 'decide', 'pay', NULL, 'bank', 'business', 'effects_standing@payables', 0, 1772518080000000, 1772518080000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('unreadable', -62135596800000000, 253402300799999999, 1772521200000000, 'payables', 1, 0, 'needs_decision', 'unreadable_event', 'decide', NULL, NULL, 'default', 'invalid', 'unreadable_event@payables', 0, 1772521200000000, 1772521200000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('digits', -62135596800000000, 1772528700000000, 1772528400000000, 'default', 1, 0, 'in_flight', 'attempt_running', 'wait', 'main', 1772528700000000, 'default', 'unknown_outcome', NULL, 0, 1772528400000000, 1772528400000000, 1800000000, 1772528700000000, 'operations', 'operations', 'operations', 0);
INSERT INTO public.standings VALUES ('digits', 1772528700000000, 253402300799999999, 1772528400000000, 'default', 1, 0, 'outcome_unknown', 'unconfirmed_attempt', 'reconcile', 'main', NULL, 'default', 'unknown_outcome', 'unconfirmed_attempt@default', 0, 1772528700000000, 1772528700000000, 1800000000, NULL, 'operations', 'operations', 'operations', 0);
INSERT INTO public.stored_events VALUES ('$contract', 1, 'rledger:opened', '\x95c4f07b22736571223a312c22616374696f6e223a2224636f6e7472616374222c226e223a312c22736f75726365223a22246c6564676572222c226964223a2231222c2274797065223a2224636f6e74726163742e6170706c696564222c2274696d65223a22323032362d30332d30315430393a30303a30305a222c227265636569766564223a22323032362d30332d30315430393a30303a30305a222c22766961223a22636c69222c226f726967696e223a22636f6e74726163742e746f6d6c222c227072696e636970616c223a22222c22636f6e7472616374223a302c2272756c696e67223a227265636f72646564227dc41009afc87c6d2e79c99c429d0bf9c67fd7c48b7b226163746f72223a226f7073222c22636f6e7472616374223a225c6e5b64657374696e6174696f6e732e62616e6b5d5c6e6c6f6f6b7570203d205c22617574686f72697461746976655c225c6e736574746c65203d205c22316d5c225c6e5c6e5b64657374696e6174696f6e732e6d61696c5d5c6e6c6f6f6b7570203d205c226e6f6e655c225c6e227dc420ec6fde31efc79724bdbbbc1b4a6a38aecc0370e446b556f507978e3b66b12cc9c4202df775a665f6127dd4e2563b9dec23e662c0fba63eb78b2b8d58dcc8cf8d6bfb', 1);
INSERT INTO public.stored_events VALUES ('read-back', 1, 'rledger:opened', '\x95c4e77b22736571223a322c22616374696f6e223a22726561642d6261636b222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325430393a30303a30305a222c227265636569766564223a22323032362d30332d30325430393a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc41062b95478b768b720650771536ec1a693c501677b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d2c22696e74656e74223a2250617920696e766f6963652031222c227072696f72697479223a2268696768222c22646561646c696e65223a22323132362d30312d30315430303a30303a30305a222c22696e707574223a7b22696e766f696365223a317d7d2c2274696d65223a22323032362d30332d30325430393a30303a30305a227dc420965430619ce5a2f25de1573c3e2eeef61d6f7ac400ec85420e22e35b40596705c4207907048624d9ec52b65c6bb912b356f91af64f503c933f3b3b827a966afdcfe0', 2);
INSERT INTO public.stored_events VALUES ('read-back', 2, 'rledger:recorded', '\x95c501047b22736571223a332c22616374696f6e223a22726561642d6261636b222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325430393a30323a30305a222c227265636569766564223a22323032362d30332d30325430393a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410e32d3570aaf37428f88ccbb04e62a706c48f7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325430393a30323a30305a227dc420fd439cbdc6ff237028cff13b5031e41d1535a29d44052c72999021bb8b669318c420b96f7800ec816ea07718b1eb8fcc6c67a44753ff2f885d68272c211f4631ed07', 3);
INSERT INTO public.stored_events VALUES ('read-back', 3, 'rledger:recorded', '\x95c4e97b22736571223a342c22616374696f6e223a22726561642d6261636b222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e686561727462656174222c2274696d65223a22323032362d30332d30325430393a30343a30305a222c227265636569766564223a22323032362d30332d30325430393a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410c26f1e7e83382d6715d4b17eab26af7fc48f7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e686561727462656174222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325430393a30343a30305a227dc420aed35e45248727227ab9be6bfc679b073eec835987ea8cc9642e64798552b752c420b1eaae82e40bb18849406815a93868a0edae3aa732655f4ced978255734f7045', 4);
INSERT INTO public.stored_events VALUES ('read-back', 4, 'rledger:recorded', '\x95c4e67b22736571223a352c22616374696f6e223a22726561642d6261636b222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325430393a30363a30305a222c227265636569766564223a22323032362d30332d30325430393a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc4108367fcee40e88a2c81d16a9927103b3ec49e7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574227d2c2274696d65223a22323032362d30332d30325430393a30363a30305a227dc420e3e012bd9d5f765b8afca6272300b3e31ea1430dc1f3d824c14d662bb3bfc259c420378508a13cc3a58c9583af7638079755bf6ba7e2f67e8a2b1f70a5fee93be732', 5);
INSERT INTO public.stored_events VALUES ('read-back', 5, 'rledger:recorded', '\x95c4f47b22736571223a362c22616374696f6e223a22726561642d6261636b222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325430393a30383a30305a222c227265636569766564223a22323032362d30332d30325430393a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a22756e636f6e6669726d65645f617474656d7074227dc410dffb83cd717f7764e8fe5f61ee007e94c48f7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30325430393a30383a30305a227dc420aa3a3e32e17be5d681b2b6f0432ea9cf53188ad69b0e65a1e7f0601f86c58b5ac420b7e7cc965443b1b2c7beb64261e3205f5c50af4fbe9f9dd15336d7be7f0cb670', 6);
INSERT INTO public.stored_events VALUES ('read-back', 6, 'rledger:recorded', '\x95c4e97b22736571223a372c22616374696f6e223a22726561642d6261636b222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22726561646261636b2e7265636f72646564222c2274696d65223a22323032362d30332d30325430393a31303a30305a222c227265636569766564223a22323032362d30332d30325430393a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410d3aa00d7f5675fc9952ce78da5a3b5a3c4c37b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22726561646261636b2e7265636f72646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b2273746570223a22706179222c22726573756c74223a22666f756e64222c227265666572656e636573223a5b2254582d31225d2c226f62736572766564223a7b22616d6f756e74223a31307d7d2c2274696d65223a22323032362d30332d30325430393a31303a30305a227dc42043bd62153018413cc3153b8dcba0c847afa6182c7741b520dd842a31c111bb9fc420dfb2caceefffa5109ebc0a503e398a32ca1c3d7a5f7e016bfa8c98799748275a', 7);
INSERT INTO public.stored_events VALUES ('read-back', 7, 'rledger:recorded', '\x95c4e67b22736571223a382c22616374696f6e223a22726561642d6261636b222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a2275736167652e7265636f72646564222c2274696d65223a22323032362d30332d30325430393a31323a30305a222c227265636569766564223a22323032362d30332d30325430393a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410b2d32a29ab0ae398ea9bd88c4d4712eec4837b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a2275736167652e7265636f72646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b226d6f64656c5f63616c6c73223a337d2c2274696d65223a22323032362d30332d30325430393a31323a30305a227dc42028c8d2b4609a856ea57d688988db9e27d0d4ec9f6f66fe3d4f8650033a447b04c420dd164095e49b9bae0d8be7652605b0d7462243c708b5e8f831be96f87abaaa09', 8);
INSERT INTO public.stored_events VALUES ('read-back', 8, 'rledger:recorded', '\x95c4e27b22736571223a392c22616374696f6e223a22726561642d6261636b222c226e223a382c22736f75726365223a2270617961626c6573222c226964223a2238222c2274797065223a226e6f74652e6164646564222c2274696d65223a22323032362d30332d30325430393a31343a30305a222c227265636569766564223a22323032362d30332d30325430393a31343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc41091ea978e3a25a611f5c1c17b56fa4629c49c7b226964223a2238222c22736f75726365223a2270617961626c6573222c2274797065223a226e6f74652e6164646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b226163746f72223a226f7073222c2274657874223a225365656e206f6e207468652073746174656d656e74227d2c2274696d65223a22323032362d30332d30325430393a31343a30305a227dc42034bbb3e0db6aa328e63b70a2ee72ea65aa2c68722c9436a35173f2f2dd2350f5c420ebb48856a5c33111f90ce4a5ce06f8aa31646be664b1985267856d1f3c3697c6', 9);
INSERT INTO public.stored_events VALUES ('read-back', 9, 'rledger:recorded', '\x95c4e87b22736571223a31302c22616374696f6e223a22726561642d6261636b222c226e223a392c22736f75726365223a2270617961626c6573222c226964223a2239222c2274797065223a227265766965772e7265636f72646564222c2274696d65223a22323032362d30332d30325430393a31363a30305a222c227265636569766564223a22323032362d30332d30325430393a31363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410e69c152b2bd88175b6413e85d1ee0a2cc4cf7b226964223a2239222c22736f75726365223a2270617961626c6573222c2274797065223a227265766965772e7265636f72646564222c227375626a656374223a22726561642d6261636b222c2264617461223a7b226163746f72223a226f7073222c226578706563746564223a747275652c22636f6e7461696e6564223a747275652c22666f6c6c6f775f7570223a225261697365207468652074696d656f7574222c226d696e75746573223a357d2c2274696d65223a22323032362d30332d30325430393a31363a30305a227dc4208ecc370ecd647d74f7d38f538100e01e9bded448d535058bce85f2dc3ea65f0fc42070211a8792830a25dc279863ffd2a6a459e0c7df4f665dbc994a892c2eceeca8', 10);
INSERT INTO public.stored_events VALUES ('erased', 1, 'rledger:opened', '\x95c4e57b22736571223a31312c22616374696f6e223a22657261736564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325431303a30303a30305a222c227265636569766564223a22323032362d30332d30325431303a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc0c0c420c616380ff87b9b182c56046dae174d4a9d94672d231bbec6049b7a8e32549a0cc4207471ec178dfc08e8cf05e0a713a5e7dd4e40350ec06c358fddf176292ef49d77', 11);
INSERT INTO public.stored_events VALUES ('in doubt/1', 1, 'rledger:opened', '\x95c4e97b22736571223a31342c22616374696f6e223a22696e20646f7562742f31222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325431313a30303a30305a222c227265636569766564223a22323032362d30332d30325431313a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc410bf503a6f1eb568e5d7cdd32e87adf5c7c501057b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325431313a30303a30305a227dc420b9867604495ad31b3571883fce5dacdc6aa952ca4e7efc958e4be65c537cb649c42082048afa831f21c398b9c67e704996c0a610f74c912bbe9f305340e06e581abf', 14);
INSERT INTO public.stored_events VALUES ('in doubt/1', 2, 'rledger:recorded', '\x95c501067b22736571223a31352c22616374696f6e223a22696e20646f7562742f31222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325431313a30323a30305a222c227265636569766564223a22323032362d30332d30325431313a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4105e9e7c5fadacc507167d5715a0aec277c4907b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325431313a30323a30305a227dc4208099ee14dd3e9f7f5155c76d91fa46c442f9724a6b9311ca03f8039d9bf8f113c42083313b351474f0a0e64b5b4b7f9af8a37cf2ad94dd4938b3515fffce673e4ba1', 15);
INSERT INTO public.stored_events VALUES ('in doubt/1', 3, 'rledger:recorded', '\x95c4e87b22736571223a31362c22616374696f6e223a22696e20646f7562742f31222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325431313a30343a30305a222c227265636569766564223a22323032362d30332d30325431313a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc41009d89730ceae7d92be23b069bbf1cc8ec4ac7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30325431313a30343a30305a227dc420dd0fc50b270da27a3244799b961681a835970607309ca7935b591a951550e07bc420bfc74bfde87068861c1587f2b7918c7428c57164fe61255d4219e6157ccf8422', 16);
INSERT INTO public.stored_events VALUES ('in doubt/1', 4, 'rledger:recorded', '\x95c4e67b22736571223a31372c22616374696f6e223a22696e20646f7562742f31222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431313a30363a30305a222c227265636569766564223a22323032362d30332d30325431313a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564227dc410becd92a5c4fbe72841cd4801a8c92f50c4b87b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2261737369676e222c22726561736f6e223a22636865636b6564222c22746f223a226f7065726174696f6e73227d2c2274696d65223a22323032362d30332d30325431313a30363a30305a227dc4201d1c4f8d77871009d6f745ee963f253511299c79b06c5f27e37dae869fa742d2c420894373b86929be52683c649bb00f88a34e28a67ce5ffc683b6948c8811d08168', 17);
INSERT INTO public.stored_events VALUES ('in doubt/1', 5, 'rledger:recorded', '\x95c4e67b22736571223a31382c22616374696f6e223a22696e20646f7562742f31222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431313a30383a30305a222c227265636569766564223a22323032362d30332d30325431313a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564227dc4106fe5e2c1c049d4bdc2e088e6efbeae03c4a87b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22696e20646f7562742f31222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22657363616c617465222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325431313a30383a30305a227dc4201dae489d996a5ab5dd66404e43a9e8930bdf73984c733981829363103a98f769c420246b1013730997df0dc999358326d373b7ac9cc39edd36d754ed771e420ab641', 18);
INSERT INTO public.stored_events VALUES ('$contract', 2, 'rledger:recorded', '\x95c4f17b22736571223a31392c22616374696f6e223a2224636f6e7472616374222c226e223a322c22736f75726365223a22246c6564676572222c226964223a2232222c2274797065223a2224636f6e74726163742e6170706c696564222c2274696d65223a22323032362d30332d30325431313a30383a30305a222c227265636569766564223a22323032362d30332d30325431313a30383a30305a222c22766961223a22636c69222c226f726967696e223a22636f6e74726163742e746f6d6c222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc4102980fdbf0658d71332e822adc142b89fc5028f7b226163746f72223a226f7073222c22636f6e7472616374223a225c6e5b64657374696e6174696f6e732e62616e6b5d5c6e6c6f6f6b7570203d205c22617574686f72697461746976655c225c6e736574746c65203d205c22316d5c225c6e5c6e5b64657374696e6174696f6e732e6d61696c5d5c6e6c6f6f6b7570203d205c226e6f6e655c225c6e5c6e5b776f726b666c6f77732e70617961626c65735d5c6e616c6c6f7765645f64657374696e6174696f6e73203d205b5c2262616e6b5c222c205c226d61696c5c225d5c6e6d61785f6d6f64656c5f63616c6c73203d2032305c6e5c6e5b6f776e6572732e64656661756c745d5c6e6f776e6572203d205c226f7065726174696f6e735c225c6e726573706f6e645f77697468696e203d205c2233306d5c225c6e5c6e5b6f7065726174696f6e735d5c6e6d61785f6f70656e203d203130305c6e5c6e5b726f6c65732e6f7065726174696f6e735d5c6e6d656d62657273203d205b5c226f70735c225d5c6e616d656e64203d205b5c22616d6f756e745c225d5c6e6d6179203d205b5c6e202020205c22617070726f76655c222c205c227265736f6c76655c222c205c22616d656e645c222c205c2272657472795c222c205c22736b69705c222c205c22726571756573745f696e666f726d6174696f6e5c222c205c22636f6e6669726d5f646f6e655c222c205c22636f6e6669726d5f616273656e745c222c5c6e202020205c22636f6d70656e736174655c222c205c226163636570745c222c205c2263616e63656c5c222c205c2272656a6563745c222c205c22686f6c645c222c205c2272656c656173655c222c205c2261737369676e5c222c205c22657363616c6174655c222c205c22636c6173736966795c222c5c6e5d5c6e227dc42022f30f4fb2b53220dbab2a40e27c6ef8dba0b2a46b3238374d027dcfe1d3e191c4209d3e49279fcf97b9eaf0326345e9ae11d672abbb15e1aa8a80b561c8b41c4b62', 19);
INSERT INTO public.stored_events VALUES ('approved', 1, 'rledger:opened', '\x95c4e77b22736571223a32302c22616374696f6e223a22617070726f766564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325431393a30303a30305a222c227265636569766564223a22323032362d30332d30325431393a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41068efa638c4ed175a44e66b933b21c459c4ba7b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22617070726f766564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b5d2c226f70656e223a747275652c22736f7572636573223a7b22696e766f696365223a2231227d7d2c2274696d65223a22323032362d30332d30325431393a30303a30305a227dc420d36e3042f4e362ea24749a616a81984359064590fa83477a314a4a443d1c9b48c420626461958702697d682ba6d8f86bc5540444d1873cc8eb29fac9356d090dbb49', 20);
INSERT INTO public.stored_events VALUES ('approved', 2, 'rledger:recorded', '\x95c4e27b22736571223a32312c22616374696f6e223a22617070726f766564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22737465702e6164646564222c2274696d65223a22323032362d30332d30325431393a30323a30305a222c227265636569766564223a22323032362d30332d30325431393a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410ec96ec4158d4b29c1e05ccbf4c5ac28dc4ec7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22737465702e6164646564222c227375626a656374223a22617070726f766564222c2264617461223a7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d2c22617070726f76616c223a747275657d2c2274696d65223a22323032362d30332d30325431393a30323a30305a227dc420eae2de946d182a8d007c8443cc9d15932f7c68288c689bb89cca35242af1ffccc4208c341b8a1c5546284f749f8b8682ca99aa0e3e38ec463083693ee95c75e02a65', 21);
INSERT INTO public.stored_events VALUES ('approved', 3, 'rledger:recorded', '\x95c4e57b22736571223a32322c22616374696f6e223a22617070726f766564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22616374696f6e2e7365616c6564222c2274696d65223a22323032362d30332d30325431393a30343a30305a222c227265636569766564223a22323032362d30332d30325431393a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410eded4e884d472d04eff903b1802db15cc4727b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7365616c6564222c227375626a656374223a22617070726f766564222c2264617461223a7b7d2c2274696d65223a22323032362d30332d30325431393a30343a30305a227dc4204ed9287b7b4ea2b1c2e160d65cc5908af33c93ddaf3563e049a8f4b24c149612c42069849ab15acc4ccea3e5ae7114c24e431b1225dd997c1187f4a88ee56dbb82af', 22);
INSERT INTO public.stored_events VALUES ('approved', 4, 'rledger:recorded', '\x95c4e67b22736571223a32332c22616374696f6e223a22617070726f766564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22736f757263652e6368616e676564222c2274696d65223a22323032362d30332d30325431393a30363a30305a222c227265636569766564223a22323032362d30332d30325431393a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410b6c9fba182f83f6f38f521a318ea08b5c48c7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22736f757263652e6368616e676564222c227375626a656374223a22617070726f766564222c2264617461223a7b22736f7572636573223a7b22696e766f696365223a2232227d7d2c2274696d65223a22323032362d30332d30325431393a30363a30305a227dc4204f57dd92f530e91074572308706f027dad4e1a364795435de2c575cde7e23622c420f25928a1c192eb04c8f56dbc9a3c78502b34f452c949d5a3350091d27093b4f4', 23);
INSERT INTO public.stored_events VALUES ('approved', 5, 'rledger:recorded', '\x95c4eb7b22736571223a32342c22616374696f6e223a22617070726f766564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431393a30383a30305a222c227265636569766564223a22323032362d30332d30325431393a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226e6f745f617574686f72697a6564227dc410c5e16bed0292953919f327369b7787f1c4a77b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22617070726f766564222c2264617461223a7b226163746f72223a226775657374222c2263686f696365223a22617070726f7665222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325431393a30383a30305a227dc420a705c7bb8e3076a98ff5d4666389f531cbfda9915ce18ac651528ff4549c5a6ac42040865d862bf8e3c408e38f2aef8aa659c3b809adc5e67a0fe4e129cdad4af02b', 24);
INSERT INTO public.stored_events VALUES ('approved', 6, 'rledger:recorded', '\x95c5013c7b22736571223a32352c22616374696f6e223a22617070726f766564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325431393a31303a30305a222c227265636569766564223a22323032362d30332d30325431393a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22736f7572636573223a2231386334383734643532393462356334643732313436346363623534636164313364633230326436626332346539366464383832666532343435356433386631227d7dc410fc6a35bed7d7fb9872bb53a763e54d44c4a57b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22617070726f766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22617070726f7665222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325431393a31303a30305a227dc4202d6e8e5e58445df3b45f1904b22783f8c035b6a532a6b69c8d51722d24713e75c420a28a8c15d0beb1a61b189add6dbac51e6fc2b49ac4070443069fe3359eba2548', 25);
INSERT INTO public.stored_events VALUES ('approved', 7, 'rledger:recorded', '\x95c501047b22736571223a32362c22616374696f6e223a22617070726f766564222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325431393a31323a30305a222c227265636569766564223a22323032362d30332d30325431393a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc41071801bc37f18fa6e9f5d0c2edf4a2e9fc48e7b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22617070726f766564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325431393a31323a30305a227dc420dd7c1003fd1f1d0b249643fa7c0269f3a4eeeb17736b708895e2842ed567f684c420f34100d1ed4a98dd48294e41168f7679a3f5dd152339d19f337896271bb971df', 26);
INSERT INTO public.stored_events VALUES ('approved', 8, 'rledger:recorded', '\x95c4e97b22736571223a32372c22616374696f6e223a22617070726f766564222c226e223a382c22736f75726365223a2270617961626c6573222c226964223a2238222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30325431393a31343a30305a222c227265636569766564223a22323032362d30332d30325431393a31343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410739eb0b8806a95accb3c04d33e115da2c4b67b226964223a2238222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22617070726f766564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c227265666572656e6365223a2254582d31222c22726573706f6e7365223a7b22666565223a307d7d2c2274696d65223a22323032362d30332d30325431393a31343a30305a227dc4201fb45a39efb4da38582cb1fe4b2fa3a189578f9a3be18f2dbb5d2eea3cb0fa00c420cbea22fe4ffbbf90e690d19d0d51a9bcebc2d80fc6e0ea9bfa440c50ab5acad1', 27);
INSERT INTO public.stored_events VALUES ('resolved', 1, 'rledger:opened', '\x95c4e77b22736571223a32382c22616374696f6e223a227265736f6c766564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432303a30303a30305a222c227265636569766564223a22323032362d30332d30325432303a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410ee1520f0071ea8d56e807bca288268c4c501037b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a227265736f6c766564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325432303a30303a30305a227dc4206aefcd9f105c5efddf893e8ce16641d484fd6b4a26991cb1f54733fe82234fd0c420c1b5d37a7de12091ab9e0b13220f3432c474096b95f4a608fcb35e8ad238234b', 28);
INSERT INTO public.stored_events VALUES ('resolved', 2, 'rledger:recorded', '\x95c4e87b22736571223a32392c22616374696f6e223a227265736f6c766564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22657863657074696f6e2e726169736564222c2274696d65223a22323032362d30332d30325432303a30323a30305a222c227265636569766564223a22323032362d30332d30325432303a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410ddb8a50781378097296183bf39cb9243c4c47b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22657863657074696f6e2e726169736564222c227375626a656374223a227265736f6c766564222c2264617461223a7b22636f6465223a226e6f5f6f72646572222c2263617465676f7279223a22627573696e657373222c226e65656473223a5b226f72646572225d2c2265766964656e6365223a7b22726f7773223a307d7d2c2274696d65223a22323032362d30332d30325432303a30323a30305a227dc4200cd4cf35c7e854079fe6fa10ce93ba014b141310c093879fbc7253751b718a0cc4208f96fa065a0987798ed7f8cb02772b09403a731735f95e9f4249f50ef58d3547', 29);
INSERT INTO public.stored_events VALUES ('resolved', 3, 'rledger:recorded', '\x95c4e47b22736571223a33302c22616374696f6e223a227265736f6c766564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a30343a30305a222c227265636569766564223a22323032362d30332d30325432303a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc410cf65611a55df72df7cc08d80a77f9a26c4c37b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22726571756573745f696e666f726d6174696f6e222c22726561736f6e223a22636865636b6564222c226e65656473223a5b226275796572225d7d2c2274696d65223a22323032362d30332d30325432303a30343a30305a227dc420bd25637ace18604c741c14b2688a114ab25a11496d08b7bacbc7509c8cc0db85c4204e05153e31c3301e0864fdd27a428e124d632bc0065c4f7293f53177c0630863', 30);
INSERT INTO public.stored_events VALUES ('resolved', 4, 'rledger:recorded', '\x95c4ec7b22736571223a33312c22616374696f6e223a227265736f6c766564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22696e666f726d6174696f6e2e70726f7669646564222c2274696d65223a22323032362d30332d30325432303a30363a30305a222c227265636569766564223a22323032362d30332d30325432303a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410c6c10fce4eee26cee89552185d4f22d8c4a07b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22696e666f726d6174696f6e2e70726f7669646564222c227375626a656374223a227265736f6c766564222c2264617461223a7b226669656c6473223a7b226f72646572223a22504f2d31222c226275796572223a22422d31227d7d2c2274696d65223a22323032362d30332d30325432303a30363a30305a227dc420fa9983548cac5fa885df5cecb5395c8e7b8a284188c746d2003c5681f393a952c42008af0ab68162c823377923ea4818e152f0632c8ec7db4809719955c064c9b925', 31);
INSERT INTO public.stored_events VALUES ('resolved', 5, 'rledger:recorded', '\x95c501017b22736571223a33322c22616374696f6e223a227265736f6c766564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a30383a30305a222c227265636569766564223a22323032362d30332d30325432303a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22636f6465223a226e6f5f6f72646572227d7dc410ff1a49d9dda25ee56abebb7ecce21112c4b77b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a227265736f6c7665222c22726561736f6e223a22636865636b6564222c22636f6465223a226e6f5f6f72646572227d2c2274696d65223a22323032362d30332d30325432303a30383a30305a227dc42000a76c6e2ab0701f5c926fb11392ceed10d57791b478eccd50f824395a045de0c420744cfef847eae8ac4b52ad39d7e9ba1cdf0b0bb732358dccd3d34cc62eae67d6', 32);
INSERT INTO public.stored_events VALUES ('resolved', 6, 'rledger:recorded', '\x95c4e47b22736571223a33332c22616374696f6e223a227265736f6c766564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a31303a30305a222c227265636569766564223a22323032362d30332d30325432303a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc410876194736e1a3884cda97653ea82d511c4a27b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22686f6c64222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325432303a31303a30305a227dc420530913cfc97385ad8311d708fc7c251aa64bcd4be97980cd6613e98a4cab79b9c4209d055cefeaf62eb74842aceddcf80fc5c98ba28d018463ef3af0c2dface8497b', 33);
INSERT INTO public.stored_events VALUES ('resolved', 7, 'rledger:recorded', '\x95c4e47b22736571223a33342c22616374696f6e223a227265736f6c766564222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432303a31323a30305a222c227265636569766564223a22323032362d30332d30325432303a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4101c01688a706d78fbdffca27cca2f448fc4a57b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227265736f6c766564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2272656c65617365222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325432303a31323a30305a227dc420deafd959d7e2c05993b901a06de781ffbaef30cae478bb257146be2b2440cee9c4208ba95d68af6dbf803a4677f1fd8547d5ae61b8505e5c296010348024951c2757', 34);
INSERT INTO public.stored_events VALUES ('amended', 1, 'rledger:opened', '\x95c4e67b22736571223a33352c22616374696f6e223a22616d656e646564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432313a30303a30305a222c227265636569766564223a22323032362d30332d30325432313a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410b8fa2e44c8a72d2c7202a781c60104a3c5013f7b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22616d656e646564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d2c7b226e616d65223a226d61696c222c2264657374696e6174696f6e223a226d61696c222c22656666656374223a226e6f74696669636174696f6e227d5d7d2c2274696d65223a22323032362d30332d30325432313a30303a30305a227dc42075485d92a380fe22804b39d51a6379ac8c8fd35905ed5fce0176450e3021a19ec4208f168a5d13f04c2c7a4d69e8f0ae33a2509c72959d92c0499b71cd565c3f3d0d', 35);
INSERT INTO public.stored_events VALUES ('amended', 2, 'rledger:recorded', '\x95c501037b22736571223a33362c22616374696f6e223a22616d656e646564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432313a30323a30305a222c227265636569766564223a22323032362d30332d30325432313a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc41090e8b516cdf85d286241dedc3636a0d7c48d7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325432313a30323a30305a227dc42058b7cb70d73cd61fe1dd888a320c8792d624913adf894fb01ba388f2d2061a89c4204b8dc2abec27f27247adee64f7b33a2ff21e98a858839b00285bd5df9cdb6e8f', 36);
INSERT INTO public.stored_events VALUES ('amended', 3, 'rledger:recorded', '\x95c4e57b22736571223a33372c22616374696f6e223a22616d656e646564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432313a30343a30305a222c227265636569766564223a22323032362d30332d30325432313a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410fe52fe03a21e289992f7e70e2596caa7c4977b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c22737461747573223a3432327d2c2274696d65223a22323032362d30332d30325432313a30343a30305a227dc42052869bc1d0cb227d93fd595a9326c0620b6c85eea300e56a99fbe650d974dc0ec42092973830c746a375558a4bfb96883f6e63b87909af7b68b13f5d4be28319e794', 37);
INSERT INTO public.stored_events VALUES ('amended', 4, 'rledger:recorded', '\x95c501027b22736571223a33382c22616374696f6e223a22616d656e646564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a30363a30305a222c227265636569766564223a22323032362d30332d30325432313a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22726573746172746564223a5b22706179225d7d7dc41030f89153d96a95f91db00ea246817de2c4c67b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22616d656e64222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c226669656c6473223a7b22616d6f756e74223a31317d7d2c2274696d65223a22323032362d30332d30325432313a30363a30305a227dc42033d2b0ab25aa0a930f7cdcc7c48cbcc228ec309b691ab3c8e83ba6690c9be757c4208212f82fbefc777539045c136545100e1668fd25ad19cd2ead594c26e7d0c166', 38);
INSERT INTO public.stored_events VALUES ('amended', 5, 'rledger:recorded', '\x95c501037b22736571223a33392c22616374696f6e223a22616d656e646564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432313a30383a30305a222c227265636569766564223a22323032362d30332d30325432313a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4102173c77839e80804e2ba527dca3cd993c48d7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30325432313a30383a30305a227dc4208b7225c482fe8c091170b7078216353ec5973bd774ca4b8058a1238995d1a1e3c42004e9603f682afb91bd54a461ee71b587f32a8c037490c566863188510e56d07a', 39);
INSERT INTO public.stored_events VALUES ('amended', 6, 'rledger:recorded', '\x95c4e57b22736571223a34302c22616374696f6e223a22616d656e646564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432313a31303a30305a222c227265636569766564223a22323032362d30332d30325432313a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410c72415a2022bff77279275a428181150c49f7b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a322c226572726f72223a227065726d697373696f6e227d2c2274696d65223a22323032362d30332d30325432313a31303a30305a227dc420229e1f83945ed326aa1fb3ff1a6b85e88971e69fcadeb462aad9046741be0ac5c42019bf19aea03d7b0abaf077a20f0789b12bda0f2b23c08976121646512d177718', 40);
INSERT INTO public.stored_events VALUES ('amended', 7, 'rledger:recorded', '\x95c4e37b22736571223a34312c22616374696f6e223a22616d656e646564222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a31323a30305a222c227265636569766564223a22323032362d30332d30325432313a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc41049f112343ff1b7d1e929e8de7ed5b701c4bd7b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636c617373696679222c22726561736f6e223a22636865636b6564222c226361757365223a226578706972656420746f6b656e227d2c2274696d65223a22323032362d30332d30325432313a31323a30305a227dc420a8f59d30719f596802a04c12376237337315c5798c237355bac2fd4b2c46aaf2c4205461ddeb40770bf02e1c05b91e95e2b3128edb409220334983c4ce4a57c39bcf', 41);
INSERT INTO public.stored_events VALUES ('amended', 8, 'rledger:recorded', '\x95c501027b22736571223a34322c22616374696f6e223a22616d656e646564222c226e223a382c22736f75726365223a2270617961626c6573222c226964223a2238222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a31343a30305a222c227265636569766564223a22323032362d30332d30325432313a31343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22726573746172746564223a5b22706179225d7d7dc4106f8ec5c5c1186010868d05b4cc00e053c4be7b226964223a2238222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a227265747279222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c226e65775f6b6579223a747275657d2c2274696d65223a22323032362d30332d30325432313a31343a30305a227dc420e37e6a3442fc991ce5100f16653893306228e85c273b905ab75dc46b746930e3c4207034620eba5b767f28fcf637e6768252099b4d9c96315ec704be227e60b7f72c', 42);
INSERT INTO public.stored_events VALUES ('amended', 9, 'rledger:recorded', '\x95c501037b22736571223a34332c22616374696f6e223a22616d656e646564222c226e223a392c22736f75726365223a2270617961626c6573222c226964223a2239222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432313a31363a30305a222c227265636569766564223a22323032362d30332d30325432313a31363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc41040b06a04245c5bedb00347330b2e016ac48d7b226964223a2239222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a337d2c2274696d65223a22323032362d30332d30325432313a31363a30305a227dc4204164a239faf6498c33049b257c7ce1c201466456ff2109f2af005b84892cb873c420c3a034b19177274a5a5f6ff3ee00539d6f3b330d3a775261fa5cad91e973f890', 43);
INSERT INTO public.stored_events VALUES ('amended', 10, 'rledger:recorded', '\x95c4ea7b22736571223a34342c22616374696f6e223a22616d656e646564222c226e223a31302c22736f75726365223a2270617961626c6573222c226964223a223130222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30325432313a31383a30305a222c227265636569766564223a22323032362d30332d30325432313a31383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4106f55fd9fa9a56b1137e377f87b316a3dc4a17b226964223a223130222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22616d656e646564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a332c227265666572656e6365223a2254582d33227d2c2274696d65223a22323032362d30332d30325432313a31383a30305a227dc42031eb516652598d6893d9818a5fdaaf5c3fe53519122c3d5c028e3c5ebaf5d8d6c420d502a72bab641636b3b6f2b9c247a5073e79e1b069e905130cbfff92d843c7e4', 44);
INSERT INTO public.stored_events VALUES ('amended', 11, 'rledger:recorded', '\x95c4e57b22736571223a34352c22616374696f6e223a22616d656e646564222c226e223a31312c22736f75726365223a2270617961626c6573222c226964223a223131222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432313a32303a30305a222c227265636569766564223a22323032362d30332d30325432313a32303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc410198d70670bcb104441004bf89db5d84cc4b07b226964223a223131222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22616d656e646564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22736b6970222c22726561736f6e223a22636865636b6564222c2273746570223a226d61696c227d2c2274696d65223a22323032362d30332d30325432313a32303a30305a227dc420a427f4379aa2b9076990fe92b9a374ef679e19350c8e85df268bce812b8e4b62c42064118f8be0e1628174ed011f31e0450aea2526148634fb3f47eb1663254107cb', 45);
INSERT INTO public.stored_events VALUES ('seen', 1, 'rledger:opened', '\x95c4e37b22736571223a34362c22616374696f6e223a227365656e222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432323a30303a30305a222c227265636569766564223a22323032362d30332d30325432323a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41096b6d43c93ab4b3d30e350f5df4fb654c4ff7b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a227365656e222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325432323a30303a30305a227dc420c3e9471f014f9e6ad9cbc232bdb5bc426b9668841bf42298cbf4d90dc9c9b8c7c42024a8524d8583f24094950fae627e6ab26b095d7b7d4fee8d75df3b3771a43cc0', 46);
INSERT INTO public.stored_events VALUES ('seen', 2, 'rledger:recorded', '\x95c501007b22736571223a34372c22616374696f6e223a227365656e222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432323a30323a30305a222c227265636569766564223a22323032362d30332d30325432323a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4101ea2193dcfb00015c40814a37f06744ec48a7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a227365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325432323a30323a30305a227dc420c9faa2de5ed6f36b409a62185b483de1b143fb25dce083adf14b2ac4a4af2a4dc4204722446ef02025c3b1f7a401cf04d65a74df505dfc67e24d6ed65eb2df6f5b2f', 47);
INSERT INTO public.stored_events VALUES ('seen', 3, 'rledger:recorded', '\x95c4e27b22736571223a34382c22616374696f6e223a227365656e222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432323a30343a30305a222c227265636569766564223a22323032362d30332d30325432323a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4100656e77670930aa2327d5c01a74df632c4a67b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a227365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30325432323a30343a30305a227dc4209dbc5a3c6af43d75a03cb8197d82ff6e2ebf39cad7ef6e4c9f9e1657629d6331c4202233f57de54dfec00774ee3f57799bdf9555933be32473640720d41288c46cdb', 48);
INSERT INTO public.stored_events VALUES ('seen', 4, 'rledger:recorded', '\x95c4e07b22736571223a34392c22616374696f6e223a227365656e222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432323a30363a30305a222c227265636569766564223a22323032362d30332d30325432323a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4105e31a0d6410a0e42ac7b42e0e7a210d5c4c67b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6e6669726d5f646f6e65222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c227265666572656e6365223a2254582d31227d2c2274696d65223a22323032362d30332d30325432323a30363a30305a227dc4204e883a0f501cce946453e3e8bc3cc88763d33fd19fa6adf0223d08ef3fa72583c42036f088f320e4ae75e02242c4b180b5b710c66d872aab45933770cb0ba8ccf4f0', 49);
INSERT INTO public.stored_events VALUES ('not seen', 1, 'rledger:opened', '\x95c4e77b22736571223a35302c22616374696f6e223a226e6f74207365656e222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30325432333a30303a30305a222c227265636569766564223a22323032362d30332d30325432333a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4108bd80671b99d5fc67ea74de5d99fff65c501037b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30325432333a30303a30305a227dc42002dfd00eac5e6fcbcd7d7bca12ce744621b3b787b65638c8460e9ff615df61b8c420d708093c7ac786b245084b525691bd75f45b2f6eaa012203794b9bff20696235', 50);
INSERT INTO public.stored_events VALUES ('not seen', 2, 'rledger:recorded', '\x95c501047b22736571223a35312c22616374696f6e223a226e6f74207365656e222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325432333a30323a30305a222c227265636569766564223a22323032362d30332d30325432333a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410248d6fcb0e47f560306bd8738467ab34c48e7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325432333a30323a30305a227dc4205a3738d45e87ac135ef0e34a729903e3c60765ee56943a941745227c02a8e95fc4205715a6268728ddc8c5cfad653ce4493978a4d3142640bc03f5490772b5e87c68', 51);
INSERT INTO public.stored_events VALUES ('not seen', 3, 'rledger:recorded', '\x95c4e67b22736571223a35322c22616374696f6e223a226e6f74207365656e222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30325432333a30343a30305a222c227265636569766564223a22323032362d30332d30325432333a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410036814dd4227bb8b189b3f7a20a162c3c4aa7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30325432333a30343a30305a227dc4204d423b253610a7cf483c6b1556155caac1d8df1fd5bcfd3963dc40f06e1d4dedc42037fae7898cf61ce231385b65108132742df72f6d2bc184ac483ffc5dae122dfa', 52);
INSERT INTO public.stored_events VALUES ('not seen', 4, 'rledger:recorded', '\x95c4e67b22736571223a35332c22616374696f6e223a226e6f74207365656e222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432333a30363a30305a222c227265636569766564223a22323032362d30332d30325432333a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a22746f6f5f6561726c79227dc4102258f81b26d2e833638c55faf9c0afdac4b97b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6e6669726d5f616273656e74222c22726561736f6e223a22636865636b6564222c2273746570223a22706179227d2c2274696d65223a22323032362d30332d30325432333a30363a30305a227dc420c84b537ec50caed743815a0433c79fc228bfcff5a5b02e6c767d792de26952bcc4203f4d1d3a612d9b60ce82c802a6152376d55110b5df01e7dccd58cf8ac07fa1a3', 53);
INSERT INTO public.stored_events VALUES ('not seen', 5, 'rledger:recorded', '\x95c4e27b22736571223a35342c22616374696f6e223a226e6f74207365656e222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226e6f74652e6164646564222c2274696d65223a22323032362d30332d30325432333a30383a30305a222c227265636569766564223a22323032362d30332d30325432333a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410c81a2a1bad70b29c0219248d5277ab3cc49e7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226e6f74652e6164646564222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2274657874223a2257616974696e6720666f7220697420746f20736574746c65227d2c2274696d65223a22323032362d30332d30325432333a30383a30305a227dc4202abbc67359b494d05f92cd57ee934143464c5e6c9b70be16e99ede6fa97357e8c420e358f30b7e9e72437a00c6b3dc161788d434cdfc1763de98f6685377235516b0', 54);
INSERT INTO public.stored_events VALUES ('not seen', 6, 'rledger:recorded', '\x95c4e47b22736571223a35352c22616374696f6e223a226e6f74207365656e222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432333a31303a30305a222c227265636569766564223a22323032362d30332d30325432333a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc4106788ad145673f014cc889ac51d918ba7c4b97b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6e6669726d5f616273656e74222c22726561736f6e223a22636865636b6564222c2273746570223a22706179227d2c2274696d65223a22323032362d30332d30325432333a31303a30305a227dc42047ecb2cd159ab176c8784cc6a297c5b8a95bf9a5513e1441becbc2e00752d36dc4200afafbfb13a9292b94d8069f4fd71fc8d834855ee8757ac4131bc6c047ed0bc5', 55);
INSERT INTO public.stored_events VALUES ('not seen', 7, 'rledger:recorded', '\x95c4f07b22736571223a35362c22616374696f6e223a226e6f74207365656e222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30325432333a31323a30305a222c227265636569766564223a22323032362d30332d30325432333a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b7d7dc4100113b3707fd2683083b31f77f615cf0fc4a47b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226e6f74207365656e222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2263616e63656c222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30325432333a31323a30305a227dc4206942427f97c7a887b1ca90d8af3623e41a83839e8cc2a80f69e28a2fcdd6ed39c420a8b5d009da804ce262b37f4d8512f6075100915965ad340b9f022705a1eb68ff', 56);
INSERT INTO public.stored_events VALUES ('rejected', 1, 'rledger:opened', '\x95c4e77b22736571223a35372c22616374696f6e223a2272656a6563746564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430303a30303a30305a222c227265636569766564223a22323032362d30332d30335430303a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410467218cb8c3dab7ecd50d900cc2a1307c501037b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a2272656a6563746564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430303a30303a30305a227dc4206c27e6e22411b5ea90b4915df4fd0a1fcce2252a932fdc08b0c9a2285fdca2f6c420e09418386f6c087653fdfbb31981b84a17ebb4a6bfaff097a21eda3315beba91', 57);
INSERT INTO public.stored_events VALUES ('rejected', 2, 'rledger:recorded', '\x95c4f07b22736571223a35382c22616374696f6e223a2272656a6563746564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430303a30323a30305a222c227265636569766564223a22323032362d30332d30335430303a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b7d7dc41062166ecf9cb29f382c3ca3790e0337adc4a47b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a2272656a6563746564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2272656a656374222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30335430303a30323a30305a227dc420fcc325b080377426855ec8c794cc8b43b30c5bd7b5f45e39bb92b893731a48dec420c29075b3d55375a5e74dc028f16ed78df647e013fa686a0ce7eae7e9c4623ee8', 58);
INSERT INTO public.stored_events VALUES ('compensated', 1, 'rledger:opened', '\x95c4ea7b22736571223a35392c22616374696f6e223a22636f6d70656e7361746564222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430313a30303a30305a222c227265636569766564223a22323032362d30332d30335430313a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41011928ff2865f75e3d4b0d61e3a61a236c501067b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430313a30303a30305a227dc420fb49b8d5a5daf4476c608c400072235f4b2e38fcc65926198eeecc7103c6db5bc4200bfcbd0b1cb8b5e68e1d3b37b769dda39864211d79520a067a386ac754b32696', 59);
INSERT INTO public.stored_events VALUES ('compensated', 2, 'rledger:recorded', '\x95c501077b22736571223a36302c22616374696f6e223a22636f6d70656e7361746564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430313a30323a30305a222c227265636569766564223a22323032362d30332d30335430313a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410923fb720648ee07d74f9bc75913bd7b5c4917b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430313a30323a30305a227dc420ace507e3a9ef7ea0717c0690db462971cb84e81cf14bb403e89215ff442658bac420e649f2bb74dc172706def09b63ce2c7d457a081214e64bba00f1bc039c09d7b3', 60);
INSERT INTO public.stored_events VALUES ('compensated', 3, 'rledger:recorded', '\x95c4ec7b22736571223a36312c22616374696f6e223a22636f6d70656e7361746564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430313a30343a30305a222c227265636569766564223a22323032362d30332d30335430313a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4101086df752e56c6186d236509cee00b4cc4b97b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c227265666572656e6365223a2254582d31222c22726573706f6e7365223a7b22666565223a307d7d2c2274696d65223a22323032362d30332d30335430313a30343a30305a227dc420f8a2ba98424aedfbc866d9e9af41bdce165b90ec810fd0b16d054a4c3a1afa35c420bcf78c894980c1e3c30dfe220f6cc89e5d909fe40d40b5bc6dbd07c87b984867', 61);
INSERT INTO public.stored_events VALUES ('compensated', 4, 'rledger:recorded', '\x95c4e77b22736571223a36322c22616374696f6e223a22636f6d70656e7361746564222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430313a30363a30305a222c227265636569766564223a22323032362d30332d30335430313a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc410fa1183f21e0757d71514d2cfa85fe970c4ff7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6d70656e73617465222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c2277697468223a7b226e616d65223a22726566756e64222c2264657374696e6174696f6e223a2262616e6b222c227061796c6f6164223a7b22616d6f756e74223a2d31307d7d7d2c2274696d65223a22323032362d30332d30335430313a30363a30305a227dc42001aeb7dd7051ee6e066477221e1506fa5866ccee396a45ab5b335cbb85fbaf61c420df9aec3002da9589d03759bd57266e12ba36bb09c217f6fce6cbabb9c9891a83', 62);
INSERT INTO public.stored_events VALUES ('compensated', 5, 'rledger:recorded', '\x95c501077b22736571223a36332c22616374696f6e223a22636f6d70656e7361746564222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430313a30383a30305a222c227265636569766564223a22323032362d30332d30335430313a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410f63c10b186eca540fb0b280a5ce52e6dc4947b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22726566756e64222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430313a30383a30305a227dc420140a800890c884f07344f057a76c66b54c5ab601d2850adc828ba58b997c5e3ac420a99081a7012dde6d92828733a60ff9adce03abff84a8e465817f8134e7cca783', 63);
INSERT INTO public.stored_events VALUES ('compensated', 6, 'rledger:recorded', '\x95c4ec7b22736571223a36342c22616374696f6e223a22636f6d70656e7361746564222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430313a31303a30305a222c227265636569766564223a22323032362d30332d30335430313a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41045a1e395a82626f4f38c5d4c632de635c4a77b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22636f6d70656e7361746564222c2264617461223a7b2273746570223a22726566756e64222c22617474656d7074223a312c227265666572656e6365223a2254582d32227d2c2274696d65223a22323032362d30332d30335430313a31303a30305a227dc4206b7fb6a40c0c4da58aee132f592165541e2c9b20958e9e9b93d8e7476ce32833c42090ec4539ec3b8865dc09f6eb558e6e1c6e755233e67cc520b289b1bbbe33959e', 64);
INSERT INTO public.stored_events VALUES ('twice', 1, 'rledger:opened', '\x95c4e47b22736571223a36352c22616374696f6e223a227477696365222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430323a30303a30305a222c227265636569766564223a22323032362d30332d30335430323a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41065fd43055b72f9bd58db60231a0df0bac501007b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a227477696365222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430323a30303a30305a227dc420906c0a275691bbb6ccdc8c39cb8a10999417c3cf2ad96c1121b6461fd8a50f47c4200aba80ea2402e5106a295af992dbbe86a5a7efcb3c1229297ce254db6918ddfd', 65);
INSERT INTO public.stored_events VALUES ('twice', 2, 'rledger:recorded', '\x95c501017b22736571223a36362c22616374696f6e223a227477696365222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430323a30323a30305a222c227265636569766564223a22323032362d30332d30335430323a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410a22a87717ef5d4b3f67ed4ef9a5b92dac48b7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430323a30323a30305a227dc420c6b0963679a4d89eb653ff5880983fe07aaa0482caa2ee1dc3ebd7d9d3bc1763c42071e1fe555f70b88bfe0ea968bc02b7ccb104913e851a38cd8f609789c6be8e55', 66);
INSERT INTO public.stored_events VALUES ('twice', 3, 'rledger:recorded', '\x95c4e67b22736571223a36372c22616374696f6e223a227477696365222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430323a30343a30305a222c227265636569766564223a22323032362d30332d30335430323a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41067a6aec06184afec7bfe0030d9d460c3c4b37b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c227265666572656e6365223a2254582d31222c22726573706f6e7365223a7b22666565223a307d7d2c2274696d65223a22323032362d30332d30335430323a30343a30305a227dc4207dfc761276f634787f4a60c6e97b3bdd99dcd8b0d8a2b011c6f7f7a6b4a98459c420e64f64f4ec5d75b95b20f53f4e57360cebe7f0dbe444de8d722a397aa58618c2', 67);
INSERT INTO public.stored_events VALUES ('twice', 4, 'rledger:recorded', '\x95c4e47b22736571223a36382c22616374696f6e223a227477696365222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22617474656d70742e73746172746564222c2274696d65223a22323032362d30332d30335430323a30363a30305a222c227265636569766564223a22323032362d30332d30335430323a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410c4968cd72de1db32604a0eb3bc699709c4897b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e73746172746564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30335430323a30363a30305a227dc4201ff0d6a73c4e7463f9a82a9357cd444ab48021a4948a0436b96ea02a6c2f5c9ac4206081f587230c3b3393ed7dd8aee9d96d872a0460e078effb04762d5df0ab36b8', 68);
INSERT INTO public.stored_events VALUES ('twice', 5, 'rledger:recorded', '\x95c4e67b22736571223a36392c22616374696f6e223a227477696365222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430323a30383a30305a222c227265636569766564223a22323032362d30332d30335430323a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410482979388bce45c34fea78f61d521d3fc49e7b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a322c227265666572656e6365223a2254582d32227d2c2274696d65223a22323032362d30332d30335430323a30383a30305a227dc4205b427704528e0044b1c771a52570fbf0a1428c9ee36d96c2cff5bc46060dab90c420f1857992358cd220c99365a21961c6174e50d0a3c414a17577f46c42c6b57052', 69);
INSERT INTO public.stored_events VALUES ('twice', 6, 'rledger:recorded', '\x95c4e67b22736571223a37302c22616374696f6e223a227477696365222c226e223a362c22736f75726365223a2270617961626c6573222c226964223a2236222c2274797065223a22726561646261636b2e7265636f72646564222c2274696d65223a22323032362d30332d30335430323a31303a30305a222c227265636569766564223a22323032362d30332d30335430323a31303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41026d2aed13a9e61649f341fcaf77c4db7c4ad7b226964223a2236222c22736f75726365223a2270617961626c6573222c2274797065223a22726561646261636b2e7265636f72646564222c227375626a656374223a227477696365222c2264617461223a7b2273746570223a22706179222c22726573756c74223a22666f756e64222c227265666572656e636573223a5b2254582d31222c2254582d32225d7d2c2274696d65223a22323032362d30332d30335430323a31303a30305a227dc4205881deb544a0235ae14588ef9266d0af59358e5bda187fc6caa123c173e05eb4c420ed47ebe69a66e127366ae5813a12d90217487b670b9fffc1f438bbbb1be8e1c7', 70);
INSERT INTO public.stored_events VALUES ('twice', 7, 'rledger:recorded', '\x95c501067b22736571223a37312c22616374696f6e223a227477696365222c226e223a372c22736f75726365223a2270617961626c6573222c226964223a2237222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430323a31323a30305a222c227265636569766564223a22323032362d30332d30335430323a31323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22636f6465223a226475706c69636174655f656666656374227d7dc4109429750ae6ea35d9a1272a1865cadea0c4a17b226964223a2237222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a227477696365222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22616363657074222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30335430323a31323a30305a227dc420bd2bb17e1bc5d1051f51ebaf44c4dc44d77d289c51e3fe039f9ad5cfe0e5de40c42090ed06bf4b6bde5300b7e161aff9956930411f6f0b9fe89754913f51972fb80f', 71);
INSERT INTO public.stored_events VALUES ('blind retry', 1, 'rledger:opened', '\x95c4ea7b22736571223a37322c22616374696f6e223a22626c696e64207265747279222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430333a30303a30305a222c227265636569766564223a22323032362d30332d30335430333a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4100eea279e807cc13f85b073cbe33b4286c501067b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430333a30303a30305a227dc420afb8abb8f2949129a410377f9fc4cdfd1fd6bffcb56f815fdcd3bd08b11c2b08c4209c9db9901b53bf3b41026178af04ca76d5e19a424f78e38ed2da396b15cd98e3', 72);
INSERT INTO public.stored_events VALUES ('blind retry', 2, 'rledger:recorded', '\x95c501077b22736571223a37332c22616374696f6e223a22626c696e64207265747279222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430333a30323a30305a222c227265636569766564223a22323032362d30332d30335430333a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4109eabe6cb593d2128fc081f28db7c9c29c4917b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430333a30323a30305a227dc420cd8ef5ced9a82a0429e7ad7881bc1242af1a8b32370164f6d4e555ee362fae2fc42066bd14250c7144d8227ab6606f1e1157d53543f044b1d9547b8d8308a61740ec', 73);
INSERT INTO public.stored_events VALUES ('blind retry', 3, 'rledger:recorded', '\x95c4e97b22736571223a37342c22616374696f6e223a22626c696e64207265747279222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e6661696c6564222c2274696d65223a22323032362d30332d30335430333a30343a30305a222c227265636569766564223a22323032362d30332d30335430333a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41088e1c7fceaf8f68b45db3914a8a1fceec4ad7b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e6661696c6564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c226572726f72223a2274696d656f7574222c22737461747573223a3530347d2c2274696d65223a22323032362d30332d30335430333a30343a30305a227dc4203f489a2d6100ab7e3fe29b13bd15bc91c110b155d34fade63d75bb2ee3f30b56c420e525ae6e62c3cf039dfcfef27ad39586dc291dab0de9dce9f59995591792f474', 74);
INSERT INTO public.stored_events VALUES ('blind retry', 4, 'rledger:recorded', '\x95c4ea7b22736571223a37352c22616374696f6e223a22626c696e64207265747279222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a22617474656d70742e73746172746564222c2274696d65223a22323032362d30332d30335430333a30363a30305a222c227265636569766564223a22323032362d30332d30335430333a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410cf63023d71aa433e89b3c05db2c27921c48f7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e73746172746564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a327d2c2274696d65223a22323032362d30332d30335430333a30363a30305a227dc42089bbaeeb9e23b7696b92defffb324700b0bc3036190c98e179a216b2a862ef75c4201764c001ffb1746999841ad617e41bf99e271df68e1bde82c6620f7e40762379', 75);
INSERT INTO public.stored_events VALUES ('blind retry', 5, 'rledger:recorded', '\x95c4ec7b22736571223a37362c22616374696f6e223a22626c696e64207265747279222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430333a30383a30305a222c227265636569766564223a22323032362d30332d30335430333a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41094c81d6de9efbaaed083c68f095498f9c4a47b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22626c696e64207265747279222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a322c227265666572656e6365223a2254582d32227d2c2274696d65223a22323032362d30332d30335430333a30383a30305a227dc4200c6acaa9de107438c782878ad6ae825c738541738a9a503b6f5ed97d68e6d22ac4203698aff9d71e8a3792bee614c95809f37f7633ea9af7c15e6cfb0552d69a0c92', 76);
INSERT INTO public.stored_events VALUES ('outside', 1, 'rledger:opened', '\x95c4e67b22736571223a37372c22616374696f6e223a226f757473696465222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430343a30303a30305a222c227265636569766564223a22323032362d30332d30335430343a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4103f00b29a57a90dc14c5a823c424c0aa0c501087b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a226f757473696465222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a226f746865722062616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430343a30303a30305a227dc420095ca108dab23b6a32cefe27d77dc463ff0e70f70e76bd7e885334f960da23bcc4209914bec4d64575f0e1574611a58116f03d32d48c6e58bff477447dcb0963d86f', 77);
INSERT INTO public.stored_events VALUES ('outside', 2, 'rledger:recorded', '\x95c501197b22736571223a37382c22616374696f6e223a226f757473696465222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430343a30323a30305a222c227265636569766564223a22323032362d30332d30335430343a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22636f6465223a22756e617574686f72697a65645f73746570222c227374657073223a5b22706179225d7d7dc4109a31d11adec03bd7f2bfad05900883a8c4a37b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226f757473696465222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22616363657074222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30335430343a30323a30305a227dc420961c1f946ebb59b79a2b02eb70dda565e2bc59cc5874285ced10297cdccf7619c420bf4d29abaf759096b8eac1529252e928627a35d7ac107b646f5495eb2381f82f', 78);
INSERT INTO public.stored_events VALUES ('overdue', 1, 'rledger:opened', '\x95c4e67b22736571223a37392c22616374696f6e223a226f766572647565222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430353a30303a30305a222c227265636569766564223a22323032362d30332d30335430353a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4108df2083cb4d970ae01e804041bfa575ac501247b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a226f766572647565222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d2c22646561646c696e65223a22323032362d30332d30315430303a30303a30305a227d2c2274696d65223a22323032362d30332d30335430353a30303a30305a227dc420a19fcf2d41464b7fe0a1e4a6d5a921def5a82c1d0a38b5606bfbf509e9ec53f4c420125fb9cba244a546263d3d430570577ea7dbd0ec7b4fb3f41126b4af66b0f609', 79);
INSERT INTO public.stored_events VALUES ('overdue', 2, 'rledger:recorded', '\x95c4e57b22736571223a38302c22616374696f6e223a226f766572647565222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a2275736167652e7265636f72646564222c2274696d65223a22323032362d30332d30335430353a30323a30305a222c227265636569766564223a22323032362d30332d30335430353a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4106fef781e520a55df8893bb9363fa18efc4827b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a2275736167652e7265636f72646564222c227375626a656374223a226f766572647565222c2264617461223a7b226d6f64656c5f63616c6c73223a32317d2c2274696d65223a22323032362d30332d30335430353a30323a30305a227dc420e3f7ef894923b26ab8fe101eacd249f18290571091068d87263a7eba687b5793c420a6f7fa60e0b24ea9d077e463f53c62c1249a162b7619f637b6a7fb09d8c6b454', 80);
INSERT INTO public.stored_events VALUES ('overdue', 3, 'rledger:recorded', '\x95c501297b22736571223a38312c22616374696f6e223a226f766572647565222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430353a30343a30305a222c227265636569766564223a22323032362d30332d30335430353a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22726573746172746564223a5b22706179225d2c226d6f64656c5f63616c6c73223a32312c226c696674735f646561646c696e65223a747275657d7dc410f99a5e421c6b5ed92926d35722c42b9fc4a27b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a226f766572647565222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a227265747279222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30335430353a30343a30305a227dc420b7d74d9283d34694fe40f11b150b4fd9a77f6cf90c4e13241bb6afb1dacdb032c4202c87e8e61f42bf03599ebfef29aa89ca016980d933c5b4196ab69a5562310376', 81);
INSERT INTO public.stored_events VALUES ('given up', 1, 'rledger:opened', '\x95c4e77b22736571223a38322c22616374696f6e223a22676976656e207570222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430363a30303a30305a222c227265636569766564223a22323032362d30332d30335430363a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410b3a9e14e654df92d9de4014bf6140e7cc501037b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22676976656e207570222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430363a30303a30305a227dc4208915b92c07b20b75bf076c96ebfe06292820b3f84e9a610c978b80044fbb83edc4208f4e57b64dfe9d13390ac794daf21b456195861d7eb43f828bdb9cf108f1e1e0', 82);
INSERT INTO public.stored_events VALUES ('given up', 2, 'rledger:recorded', '\x95c501047b22736571223a38332c22616374696f6e223a22676976656e207570222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30335430363a30323a30305a222c227265636569766564223a22323032362d30332d30335430363a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc4105b14fdea727842d4cced588f06538b40c48e7b226964223a2232222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22676976656e207570222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a317d2c2274696d65223a22323032362d30332d30335430363a30323a30305a227dc4200d778a43f5843874fbdafa1da4ab5ae3c1e07198c7e6435b15b7adddb80707efc420879f90993fd29a6a9d8b2089c33b976a7f9065da6c1644c0bfd1c7d1a4a6b443', 83);
INSERT INTO public.stored_events VALUES ('given up', 3, 'rledger:recorded', '\x95c4e97b22736571223a38342c22616374696f6e223a22676976656e207570222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30335430363a30343a30305a222c227265636569766564223a22323032362d30332d30335430363a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410c2d4cd077fff5d1dfd16b6ba067c5c6ec4b67b226964223a2233222c22736f75726365223a2270617961626c6573222c2274797065223a22617474656d70742e737563636565646564222c227375626a656374223a22676976656e207570222c2264617461223a7b2273746570223a22706179222c22617474656d7074223a312c227265666572656e6365223a2254582d31222c22726573706f6e7365223a7b22666565223a307d7d2c2274696d65223a22323032362d30332d30335430363a30343a30305a227dc420908b3e87f0e23214ceb2504d2e308c1796700ade512d14fb8eaeb78d73751552c420ff0904779b5ce2d581f5fe795fc971fc378837d074048033c6e67de40976a434', 84);
INSERT INTO public.stored_events VALUES ('given up', 4, 'rledger:recorded', '\x95c4e47b22736571223a38352c22616374696f6e223a22676976656e207570222c226e223a342c22736f75726365223a2270617961626c6573222c226964223a2234222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430363a30363a30305a222c227265636569766564223a22323032362d30332d30335430363a30363a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564227dc41079fa04a5675cdb4aa8ca11b9e43c10aec4fc7b226964223a2234222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22676976656e207570222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a22636f6d70656e73617465222c22726561736f6e223a22636865636b6564222c2273746570223a22706179222c2277697468223a7b226e616d65223a22726566756e64222c2264657374696e6174696f6e223a2262616e6b222c227061796c6f6164223a7b22616d6f756e74223a2d31307d7d7d2c2274696d65223a22323032362d30332d30335430363a30363a30305a227dc420eae3ad72176a05009880671997aa09e62dc62fc087c0b5dd47b72291c16c03acc420c918a97b1834aa8011e13d429160a880d9894b2c721fd2c8f5eb035f1abb215b', 85);
INSERT INTO public.stored_events VALUES ('given up', 5, 'rledger:recorded', '\x95c501057b22736571223a38362c22616374696f6e223a22676976656e207570222c226e223a352c22736f75726365223a2270617961626c6573222c226964223a2235222c2274797065223a226465636973696f6e2e6d616465222c2274696d65223a22323032362d30332d30335430363a30383a30305a222c227265636569766564223a22323032362d30332d30335430363a30383a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b22676976656e5f7570223a5b22726566756e64225d7d7dc410dea91c1fbdbaae28d6f92ee92c77c76fc4a47b226964223a2235222c22736f75726365223a2270617961626c6573222c2274797065223a226465636973696f6e2e6d616465222c227375626a656374223a22676976656e207570222c2264617461223a7b226163746f72223a226f7073222c2263686f696365223a2263616e63656c222c22726561736f6e223a22636865636b6564227d2c2274696d65223a22323032362d30332d30335430363a30383a30305a227dc4203d2a0e567e48606f6eacb21e89943754221f2500fa1d8df6317af95e408074d0c420c5ede34d615351957446109d79406844d64ed6bad99ace58bca35d4b82adc2bc', 86);
INSERT INTO public.stored_events VALUES ('unreadable', 1, 'rledger:opened', '\x95c4e97b22736571223a38372c22616374696f6e223a22756e7265616461626c65222c226e223a312c22736f75726365223a2270617961626c6573222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430373a30303a30305a222c227265636569766564223a22323032362d30332d30335430373a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4100899a136b23cd36ca73102c02f8b2042c501057b226964223a2231222c22736f75726365223a2270617961626c6573222c2274797065223a22616374696f6e2e7072657061726564222c227375626a656374223a22756e7265616461626c65222c2264617461223a7b22776f726b666c6f77223a2270617961626c6573222c227374657073223a5b7b226e616d65223a22706179222c2264657374696e6174696f6e223a2262616e6b222c22656666656374223a227061796d656e74222c227061796c6f6164223a7b22616d6f756e74223a31302c227061796565223a224dc3bc6c6c6572202620e6a0aae5bc8fe4bc9ae7a4be227d7d5d7d2c2274696d65223a22323032362d30332d30335430373a30303a30305a227dc4202e7d3393f11409025e05ed025085ad2e23ab83d9827829c26c25a6247343ba7ec420ea70e278fc0b9e7b9a028be56ec93a8108e1349f2b1d26a322cfb02d003cba1b', 87);
INSERT INTO public.stored_events VALUES ('digits', 1, 'rledger:opened', '\x95c4e57b22736571223a38382c22616374696f6e223a22646967697473222c226e223a312c22736f75726365223a22756e6b6e6f776e222c226964223a2231222c2274797065223a22616374696f6e2e7072657061726564222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a226b61666b61222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc4105610eaa5be18f685319f6537dddfa536c47e7b226964223a20312c202274797065223a2022616374696f6e2e7072657061726564222c20227375626a656374223a2022646967697473222c202264617461223a207b227374657073223a205b7b226e616d65223a20226d61696e222c20227061796c6f6164223a207b22616d6f756e74223a2031322e35307d7d5d7d7dc4208610107d30264c546bf160856d91df6e3081fa5958f82a937f76b997965735bdc4206fd88622579375b0ae8c9df7f72af63246d27afdfcb3708822a1c0dffb41961c', 88);
INSERT INTO public.stored_events VALUES ('unreadable', 2, 'rledger:recorded', '\x95c501257b22736571223a38392c22616374696f6e223a22756e7265616461626c65222c226e223a322c22736f75726365223a22246c6564676572222c226964223a2234363961623563656339653363643362376536663430333831323637316566636262666666663061333965633962393264326566313533663633303633396335222c2274797065223a2224646561642d6c6574746572222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a226b61666b61222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410881ebe873d77e7714316bc462de93d03c4f37b226572726f72223a224d697373696e672060617474656d707460202861742060646174616029222c227375626a656374223a22756e7265616461626c65222c2273697a65223a37392c22736861323536223a2234363961623563656339653363643362376536663430333831323637316566636262666666663061333965633962393264326566313533663633303633396335222c2268656164657273223a5b5d7d0a7b226964223a2022637574222c202274797065223a2022617474656d70742e737563636565646564222c20227375626a656374223a2022756e7265616461626c65222c202264617461223a207b7d7dc420ed35dec53392cf40b66b7b78c886d20734a61184657645aa31410375ecfb9712c4204403632a06841dfc90deb515602fecb33336ae77b53cd0c7ecbeaf4ac662e6e6', 89);
INSERT INTO public.stored_events VALUES ('$dead-letters/036efd67de0bf0d9e4c86667d958413612de4fad78fbcf956f2f36541e64fce8', 1, 'rledger:opened', '\x95c501697b22736571223a39302c22616374696f6e223a2224646561642d6c6574746572732f30333665666436376465306266306439653463383636363764393538343133363132646534666164373866626366393536663266333635343165363466636538222c226e223a312c22736f75726365223a22246c6564676572222c226964223a2230333665666436376465306266306439653463383636363764393538343133363132646534666164373866626366393536663266333635343165363466636538222c2274797065223a2224646561642d6c6574746572222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a226b61666b61222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc410413b462ad2efe8576668056b5c49ff4ec4af7b226572726f72223a22746865206576656e74206973206e6f74205554462d38202862797465203029222c227375626a656374223a6e756c6c2c2273697a65223a31372c22736861323536223a2230333665666436376465306266306439653463383636363764393538343133363132646534666164373866626366393536663266333635343165363466636538222c2268656164657273223a5b5d7d0aff00206e6f204a534f4e20617420616c6cc420b3ce8e5e959cc8307d0ef63c9b83118c44a82b00e1ea5cbfff0e3adf92a88083c4208d07c34ad0e0e5dddd5ba1b471a80daa993654b8c7d1270ba63a9711cfa5c0d1', 90);
INSERT INTO public.stored_events VALUES ('digits', 2, 'rledger:recorded', '\x95c5011e7b22736571223a39312c22616374696f6e223a22646967697473222c226e223a322c22736f75726365223a2274657374222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325430393a30303a30305a222c226a7564676564223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc410508dfd96891cbfb4b447aa7386f1daa5c47b7b226964223a2232222c22736f75726365223a2274657374222c2274797065223a22617474656d70742e726571756573746564222c227375626a656374223a22646967697473222c2264617461223a7b22617474656d7074223a317d2c2274696d65223a22323032362d30332d30325430393a30303a30305a227dc420a5b3f0c0ae7fd4418de0dabf7114ae5e168d098bdab45d5f8cb80b3c5aeff89cc420004f0edc781743be2cd48b0d190d8506155a429fc03f0de7793f9ceabddb29af', 91);
INSERT INTO public.stored_events VALUES ('erased', 2, 'rledger:recorded', '\x95c501027b22736571223a31322c22616374696f6e223a22657261736564222c226e223a322c22736f75726365223a2270617961626c6573222c226964223a2232222c2274797065223a22617474656d70742e726571756573746564222c2274696d65223a22323032362d30332d30325431303a30323a30305a222c227265636569766564223a22323032362d30332d30325431303a30323a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a226772616e746564222c22636f76657273223a7b226c65617365223a22505433303053227d7dc0c0c42032358367d9b15dcbf97f60648ca444711ac93598d0a73ba991ebe42224aedbffc420787a418d54f917407617beb6c1011dcf93ff6046480ab7b7e325185ddf159195', 12);
INSERT INTO public.stored_events VALUES ('erased', 3, 'rledger:recorded', '\x95c4e77b22736571223a31332c22616374696f6e223a22657261736564222c226e223a332c22736f75726365223a2270617961626c6573222c226964223a2233222c2274797065223a22617474656d70742e737563636565646564222c2274696d65223a22323032362d30332d30325431303a30343a30305a222c227265636569766564223a22323032362d30332d30325431303a30343a30305a222c22766961223a2266696c65222c226f726967696e223a2274657374222c227072696e636970616c223a22222c22636f6e7472616374223a312c2272756c696e67223a227265636f72646564227dc0c0c4204362ac2ad78fd2027a0c022b305a7a755d6e6f71319395e10e9550e5c20cd351c420e5f41de24010707d189471320404c6913d441f0852c543a224c08535d2b61d65', 13);
INSERT INTO public.stored_events VALUES ('erased', 4, 'rledger:recorded', '\x95c4e37b22736571223a39322c22616374696f6e223a22657261736564222c226e223a342c22736f75726365223a22246c6564676572222c226964223a2234222c2274797065223a2224616374696f6e2e657261736564222c2274696d65223a22323032362d30332d30335430393a30303a30305a222c227265636569766564223a22323032362d30332d30335430393a30303a30305a222c22766961223a22636c69222c226f726967696e223a226572617365222c227072696e636970616c223a22222c22636f6e7472616374223a322c2272756c696e67223a227265636f72646564227dc41076fcb85d457b2e5828232a533c125f7bc4cc7b226163746f72223a2270726976616379222c22776879223a22657261737572652072657175657374222c227374617465223a22636f6d706c65746564222c22726561736f6e223a22636f6e6669726d6564222c22776f726b666c6f77223a2270617961626c6573222c227072696f72697479223a226e6f726d616c222c226f70656e6564223a22323032362d30332d30325431303a30303a30305a222c22636c6f736564223a22323032362d30332d30325431303a30343a30305a222c226272656163686573223a5b5d7dc4202056b331672d262ae3a3ecdcea59f3c38e80107d597ede06118b7a520ddbcc7dc4209f6871c796001e6cea5262391fd9c249cac02b415dc1fa394807108a5a6b089b', 92);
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
INSERT INTO public.stretches VALUES ('outside', 2, 'blocker', 'unauthorized_step@other bank', 1772510400000000, 1772510520000000, NULL);
INSERT INTO public.stretches VALUES ('overdue', 2, 'blocker', 'deadline_passed@bank', 1772514000000000, 1772514120000000, NULL);
INSERT INTO public.stretches VALUES ('overdue', 3, 'blocker', 'budget_exhausted@bank', 1772514120000000, 1772514240000000, NULL);
INSERT INTO public.tokens VALUES ('da7f25c5d68d', '2afefdf63f05e4ee426a96d34d6794dc9482500e19b6d6ec0d39b571f3e4689c', 'ops', 'read decide', 1772528400000000, NULL);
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
