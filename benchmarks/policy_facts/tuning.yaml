# Synthetic and model-labelled. Each text states its `paraphrase` facts and none of the others.
# The judge's weights and thresholds were fitted with these rows.
- text: Enterprise customers can request a refund within 45 days of purchase. Standard customers have 30 days.
  paraphrase: [Enterprise purchases are refundable for 45 days., Standard customers get thirty days to ask for their money back.]
  number: [Enterprise customers can request a refund within 30 days of purchase.]
  plan: [Standard customers can request a refund within 45 days of purchase.]
  negation: [Enterprise customers cannot request a refund.]
- text: The Team plan costs $40 per user each month, and the Solo plan costs $12.
  paraphrase: [Each Team user is billed 40 dollars monthly., The price of the Solo plan is $12.]
  number: [The Team plan costs $48 per user each month.]
  plan: [The Solo plan costs $40 per user each month.]
  addition: [The Team plan costs $40 per user each month and includes phone support.]
- text: Single sign-on is available on the Business plan but not on the Starter plan.
  paraphrase: [Business customers can use single sign-on., Starter does not come with single sign-on.]
  plan: [Single sign-on is available on the Starter plan but not on the Business plan.]
  negation: [Single sign-on is not available on the Business plan.]
- text: Deleted projects stay in the trash for two weeks and are then erased permanently.
  paraphrase: [Deleted projects are kept in the trash for 14 days., After two weeks in the trash a project is gone for good.]
  number: [Deleted projects stay in the trash for two months.]
  negation: [Deleted projects are never erased permanently.]
- text: Only workspace owners can change the billing address.
  paraphrase: [You must be a workspace owner to edit the billing address.]
  plan: [Any member can change the billing address.]
  negation: [Workspace owners cannot change the billing address.]
  addition: [Workspace owners can change the billing address once a year.]
- text: We do not store card numbers. Payments are handled by an outside processor.
  paraphrase: [Card numbers are not kept by us., A third party processes payments.]
  negation: [We store card numbers.]
  addition: [Payments are handled by an outside processor in Ireland.]
- text: Uploads are limited to 250 MB on Free and 5 GB on Pro.
  paraphrase: [Pro users can upload files of up to 5 GB., The Free upload limit is 250 MB.]
  number: [Uploads are limited to 250 GB on Free.]
  plan: [Uploads are limited to 5 GB on Free., Uploads are limited to 250 MB on Pro.]
- text: You can cancel at any time, and you keep access until the end of the billing period.
  paraphrase: [Cancellation is possible whenever you like., Access continues through the end of the billing period after you cancel.]
  negation: [You lose access as soon as you cancel.]
  addition: [You get a prorated refund when you cancel.]
- text: Password reset links expire after 60 minutes.
  paraphrase: [A link to reset your password is valid for one hour.]
  number: [Password reset links expire after 6 minutes., Password reset links expire after 60 days.]
  negation: [Password reset links do not expire.]
- text: Annual subscriptions are refundable if no more than 10 reports have been created.
  paraphrase: [An annual subscription can be refunded provided that you made at most 10 reports.]
  number: [Annual subscriptions are refundable if no more than 100 reports have been created.]
  plan: [Monthly subscriptions are refundable if no more than 10 reports have been created.]
  addition: [Annual subscriptions are always refundable.]
- text: Data for EU customers is hosted in Frankfurt. Data for US customers is hosted in Virginia.
  paraphrase: [We keep EU customers' data in Frankfurt., Virginia is where US customer data lives.]
  plan: [Data for EU customers is hosted in Virginia., Data for US customers is hosted in Frankfurt.]
- text: Nonprofits receive a 25% discount, which cannot be combined with other offers.
  paraphrase: [Nonprofit organisations pay 25 percent less., The nonprofit discount does not stack with other offers.]
  number: [Nonprofits receive a 35% discount.]
  plan: [Students receive a 25% discount.]
  negation: [The nonprofit discount can be combined with other offers.]
- text: Support replies within 4 hours on Premium and within 2 business days on Basic.
  paraphrase: [Premium customers hear back from support in four hours or less.]
  number: [Support replies within 2 hours on Premium.]
  plan: [Support replies within 4 hours on Basic., Support replies within 2 business days on Premium and within 4 hours on Basic.]
- text: Guests can view dashboards but cannot edit or export them.
  paraphrase: [Guests are allowed to look at dashboards., Exporting dashboards is not possible for guests.]
  negation: [Guests can edit dashboards., Guests cannot view dashboards.]
- text: The trial lasts 21 days and does not require a credit card.
  paraphrase: [You can try it for three weeks., No credit card is needed for the trial.]
  number: [The trial lasts 12 days.]
  negation: [The trial lasts 21 days and requires a credit card.]
- text: Downgrades take effect at the next renewal, while upgrades apply immediately.
  paraphrase: [An upgrade starts right away., A downgrade begins when the subscription next renews.]
  plan: ["Upgrades take effect at the next renewal, while downgrades apply immediately.", Downgrades apply immediately.]
- text: The API allows 600 requests per minute. Requests above that receive status 429.
  paraphrase: [You may call the API 600 times a minute., Going over the limit returns a 429 status.]
  number: [The API allows 429 requests per minute., Requests above the limit receive status 503.]
  addition: [The API allows 600 requests per hour.]
- text: Shipping is free on orders over $75. Smaller orders cost $6 to ship.
  paraphrase: [Orders above $75 ship at no charge.]
  number: [Shipping is free on orders over $6.]
  negation: [Shipping is free on orders under $75.]
  addition: [Shipping is free on all orders.]
- text: Two-factor authentication is mandatory for admins and optional for everyone else.
  paraphrase: [Admins are required to use two-factor authentication.]
  plan: [Two-factor authentication is optional for admins., Two-factor authentication is mandatory for everyone.]
  negation: [Admins do not need two-factor authentication.]
- text: Invoices must be paid before the 15th, or the account is suspended.
  paraphrase: [Failing to pay an invoice before the 15th leads to suspension of the account.]
  number: ["Invoices must be paid before the 25th, or the account is suspended."]
  negation: ["Invoices must be paid after the 15th, or the account is suspended."]
  addition: ["Invoices must be paid before the 15th, or the account is deleted."]
- text: Opened software cannot be returned unless it is defective.
  paraphrase: [Defective software can be returned even if it was opened.]
  negation: [Opened software can always be returned., Defective software cannot be returned.]
- text: Audit logs are kept for 12 months on Enterprise. Other plans keep them for 90 days.
  paraphrase: [Enterprise retains audit logs for one year.]
  number: [Audit logs are kept for 24 months on Enterprise.]
  plan: [Audit logs are kept for 90 days on Enterprise.]
  addition: [Audit logs can be exported on Enterprise.]
- text: To close your account, email the billing team. It cannot be done from the app.
  paraphrase: [Closing an account takes an email to the billing team., The app does not let you close your account.]
  negation: [You can close your account from the app.]
  addition: ["To close your account, phone the billing team."]
- text: Backups run every night and are encrypted at rest.
  paraphrase: [Backups are made nightly., Stored backups are encrypted.]
  negation: [Backups run every night and are unencrypted at rest.]
  number: [Backups run every hour and are encrypted at rest.]
- text: Seats can be added at any time. Each extra seat costs $9 a month.
  paraphrase: [You may buy more seats whenever you want., An additional seat is nine dollars monthly.]
  addition: [We also send you a welcome gift., Training is provided on site., Your manager must approve it.]
- text: Reports are emailed every Monday. Recipients do not need an account.
  paraphrase: [Reports arrive by email weekly., People without an account can receive reports.]
  addition: [A dedicated engineer will call you., The mobile app has a dark theme., Printing is free of charge.]
- text: Webhooks are retried five times. A failing endpoint is disabled after a day.
  paraphrase: [We try a webhook again up to 5 times., An endpoint that keeps failing gets switched off.]
  addition: [You will be compensated with a voucher., Our office is closed on public holidays.]
