-- name: ReceiptInsert :execrows
INSERT INTO webhook_receipts (upstream, notice_id, received_at) VALUES (@upstream, @notice_id, @received_at)
ON CONFLICT DO NOTHING;

-- name: ReceiptPrune :execrows
DELETE FROM webhook_receipts WHERE (upstream, notice_id) IN
    (SELECT old.upstream, old.notice_id FROM webhook_receipts old WHERE old.received_at < @before LIMIT 5000);
