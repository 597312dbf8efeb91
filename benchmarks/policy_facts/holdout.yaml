# Synthetic and model-labelled. Each text states its `paraphrase` facts and none of the others.
# Written before any fitting, and never fitted or tuned on.
- text: Gold members may check two bags for free. Silver members may check one.
  paraphrase: [Gold members pay nothing for two checked bags., Silver members can check a single bag.]
  number: [Gold members may check three bags for free.]
  plan: [Silver members may check two bags for free.]
  negation: [Gold members may not check bags for free.]
- text: The warranty covers laptops for 3 years and batteries for 18 months.
  paraphrase: [Laptops are under warranty for 36 months., Battery coverage lasts 18 months.]
  number: [The warranty covers laptops for 5 years.]
  plan: [The warranty covers batteries for 3 years.]
  negation: [The warranty does not cover batteries.]
- text: Transfers between your own accounts are free, but international transfers carry a 1.5% fee.
  paraphrase: [Moving money between your own accounts costs nothing., Sending money abroad is charged at 1.5%.]
  number: [International transfers carry a 15% fee.]
  plan: [International transfers are free.]
- text: Custom domains are included in the Growth plan. The Hobby plan does not support them.
  paraphrase: [You can use a custom domain on Growth., Custom domains are unavailable on Hobby.]
  plan: [Custom domains are included in the Hobby plan.]
  negation: [Custom domains are not included in the Growth plan.]
- text: Bookings can be changed up to 48 hours before arrival without a fee.
  paraphrase: [Changing a booking is free until two days before you arrive.]
  number: [Bookings can be changed up to 24 hours before arrival without a fee.]
  negation: [Bookings can be changed up to 48 hours before arrival for a fee.]
  addition: [Bookings can be transferred to another guest without a fee.]
- text: Gift cards never expire and cannot be exchanged for cash.
  paraphrase: [Gift cards have no expiry date., You can't cash out a gift card.]
  negation: [Gift cards expire., Gift cards can be exchanged for cash.]
- text: A workspace on Plus holds up to 50 members, and one on Scale holds up to 500.
  paraphrase: [The member limit on Plus is 50., Scale workspaces can have as many as 500 members.]
  number: [A workspace on Plus holds up to 150 members.]
  plan: [A workspace on Plus holds up to 500 members., A workspace on Scale is limited to 50 members.]
- text: After five failed sign-in attempts, the account is locked for 30 minutes.
  paraphrase: [Five wrong sign-in attempts lock the account for half an hour.]
  number: ["After three failed sign-in attempts, the account is locked for 30 minutes.", "After 30 failed sign-in attempts, the account is locked for five minutes."]
  negation: [Failed sign-in attempts never lock the account.]
- text: Editors can publish articles. Contributors can only save drafts.
  paraphrase: [An editor is able to publish., Contributors are limited to saving drafts.]
  plan: [Contributors can publish articles., Editors can only save drafts.]
- text: Refunds go back to the original payment method and arrive within 10 business days.
  paraphrase: [You are refunded the same way that you paid., A refund takes at most ten business days to arrive.]
  number: [Refunds arrive within 3 business days.]
  addition: [Refunds are issued as store credit.]
- text: We never sell personal data to advertisers.
  paraphrase: [Personal data is not sold to advertisers.]
  negation: [We sell personal data to advertisers.]
  addition: [We never collect personal data.]
- text: The mobile app works offline on Android but needs a connection on iOS.
  paraphrase: [Android users can use the app without a connection., "On iOS, you have to be online to use the app."]
  plan: [The mobile app works offline on iOS.]
  negation: [The mobile app does not work offline on Android.]
- text: Late payments incur a $15 charge after a grace period of 7 days.
  paraphrase: [There is a one-week grace period for late payments., The late fee is fifteen dollars.]
  number: [Late payments incur a $7 charge after a grace period of 15 days.]
  negation: [There is no charge for late payments.]
- text: Recordings are stored for 30 days on Lite and indefinitely on Max.
  paraphrase: [Max keeps recordings with no time limit., Lite retains recordings for thirty days.]
  plan: [Recordings are stored indefinitely on Lite., Recordings are deleted after 30 days on Max.]
- text: You must be at least 18 years old to open an account.
  paraphrase: [People under 18 cannot open an account.]
  number: [You must be at least 16 years old to open an account.]
  negation: [There is no minimum age to open an account.]
  addition: [You must show a passport to open an account.]
- text: Unused credits roll over on yearly plans and are lost on monthly plans.
  paraphrase: [Yearly plans carry unused credits forward., Monthly subscribers forfeit credits that they do not use.]
  plan: [Unused credits roll over on monthly plans and are lost on yearly plans.]
  negation: [Unused credits do not roll over on yearly plans.]
- text: The uptime commitment is 99.9% for Business and 99.99% for Enterprise.
  paraphrase: [Enterprise is promised 99.99% uptime.]
  number: [The uptime commitment is 99.5% for Business.]
  plan: [The uptime commitment is 99.99% for Business.]
  addition: [Business customers get service credits for downtime.]
- text: Phone support is open Monday to Friday. Chat is available every day.
  paraphrase: [You can call support on weekdays., Chat is open seven days a week.]
  plan: [Phone support is available every day.]
  negation: [Chat is not available on weekends.]
- text: Sale items can be exchanged but not refunded.
  paraphrase: [You can swap an item bought on sale., There are no refunds on sale items.]
  plan: [Sale items can be refunded but not exchanged.]
  negation: [Sale items cannot be exchanged.]
- text: API keys are shown once, when they are created, and cannot be recovered later.
  paraphrase: [You only see an API key at the moment that you create it., A lost API key cannot be retrieved.]
  negation: [API keys can be recovered later.]
  addition: [API keys expire automatically.]
- text: Contracts renew automatically unless you give 60 days' notice.
  paraphrase: ["To stop the automatic renewal, give notice 60 days ahead."]
  number: [Contracts renew automatically unless you give 90 days' notice.]
  negation: [Contracts do not renew automatically., Contracts renew automatically if you give 60 days' notice.]
- text: Exports in CSV hold up to 100,000 rows, and exports in Excel hold up to 20,000.
  paraphrase: [A CSV export is capped at 100000 rows., The row limit for Excel exports is twenty thousand.]
  number: ["Exports in CSV hold up to 10,000 rows."]
  plan: ["Exports in Excel hold up to 100,000 rows."]
- text: Removing a member frees their seat but does not delete their files.
  paraphrase: [A removed member's files are kept., The seat becomes available when you remove a member.]
  negation: [Removing a member deletes their files.]
  addition: [Removing a member lowers your next invoice.]
- text: Prices exclude VAT, which is added at checkout for customers in the UK.
  paraphrase: [UK customers are charged VAT at checkout., VAT is not part of the listed prices.]
  negation: [Prices include VAT.]
  plan: [VAT is added at checkout for customers in Canada.]
