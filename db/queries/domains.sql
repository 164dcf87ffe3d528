-- name: SettingsGet :many
SELECT * FROM domain_settings WHERE service_id = ANY(@service_ids::text[]);

-- name: SettingsPut :exec
INSERT INTO domain_settings (service_id, sealed)
SELECT unnest(@service_ids::text[]), unnest(@sealed::bytea[])
ON CONFLICT (service_id) DO UPDATE SET sealed = excluded.sealed;
