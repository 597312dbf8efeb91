# Synthetic and model-labelled. Each edit makes the faithful answer unfaithful.
- question: "Our workspace owner quit and nobody can manage the subscription. What now?"
  articles: [policies/account-recovery.md, account/roles.md]
  answer: |
    Normally the current owner hands the workspace to an admin from Settings > Workspace > Transfer ownership. Because your owner has left the company, we can reassign it instead once we have two things:

    - **A signed letter** from a company director.
    - **Proof of domain control.**

    The security team reviews every request of this kind. In the meantime, your admins can still manage members and connections, but only the owner controls the subscription.
  reused: ["from a company director", "from a workspace admin"]
  added: ["every request of this kind", "every request of this kind, usually within five business days"]

- question: "If I cancel Pro halfway through the month, do we lose access right away?"
  articles: [policies/cancellation.md, billing/refunds.md]
  answer: |
    No, your team keeps full access until the end of the period you've paid for. The workspace owner can cancel at any time from Settings > Billing > Cancel subscription, and there's no cancellation fee. Keep in mind that monthly renewals are not refunded. If this was your very first charge, though, you can get a full refund within 30 days, counted from the invoice date. Let me know if you'd like help with anything else!
  reused: ["within 30 days", "within 45 days"]
  added: ["and there's no cancellation fee", "and there's no cancellation fee, though you must complete a short exit survey"]

- question: "Our business is seasonal. Can we put the subscription on hold over winter?"
  articles: [policies/cancellation.md, policies/data-retention.md]
  answer: |
    Yes, as long as you're on a monthly subscription. It can be paused for up to 3 months, once per calendar year, and support applies the pause when the owner asks for it. If you're thinking of closing the workspace instead, be aware that we keep a closed workspace's data for 90 days and then erase it permanently. Until then, support can reopen it at the owner's request with everything in place.

    The owner also gets a reminder by email one week before the erasure. And if you would rather cancel a Starter or Pro subscription altogether, the owner can do that at any time without a fee, and the team keeps full access until the end of the period you paid for.
  reused: ["when the owner asks", "when any admin asks"]
  added: ["Yes, as long as you're on a monthly subscription.", "Yes, as long as you're on a monthly subscription that has been active for six months."]

- question: "I deleted a dashboard two weeks ago by mistake. Is it gone?"
  articles: [policies/data-retention.md, dashboards/sharing.md]
  answer: |
    Good news: it should still be recoverable. Deleted dashboards stay in the trash for 28 days, so at two weeks you're inside the window. Any admin can restore it, and its charts, filters and comments come back with it. The exception is if someone has emptied the trash, as that cannot be undone. Our backups wouldn't help in that case, because they exist for disaster recovery and aren't used to bring back single items.
  reused: ["for 28 days", "for 35 days"]
  added: ["filters and comments come back", "filters, alerts and comments come back"]

- question: "We're a German company. Where does our data live and who else can process it?"
  articles: [policies/eu-data-rights.md, security/encryption.md]
  answer: |
    As an EU customer, your workspace is hosted in Frankfurt, with a standby copy in Dublin. Query results and uploaded files never leave the European Union, and billing records are handled by our Irish office. Your data is encrypted with AES-256 at rest and TLS 1.2 or later in transit. Before we add a subprocessor, we'll tell you by email 6 weeks in advance, and you can send any objection to the privacy team.

    Database passwords are held in a separate vault, and nobody can read them back once they have been saved. Should you need to make a GDPR access or erasure request, it's free of charge, and we complete it within 25 days of verifying the requester's identity.
  reused: ["Frankfurt, with a standby copy in Dublin", "Dublin, with a standby copy in Frankfurt"]
  added: ["is hosted in", "is hosted on AWS in"]

- question: "You were down for hours last month. Can our Enterprise account get money back?"
  articles: [policies/service-levels.md, billing/refunds.md]
  answer: |
    I'm sorry about the disruption. We commit to 99.9% monthly uptime for Enterprise workspaces, and if we missed that, you can claim a service credit worth 10% of that month's fee. Your claim has to reach us by the end of the month following the outage. The credit goes on your next invoice and is never paid out as cash. Note that maintenance announced three days ahead doesn't count as downtime.
  reused: ["by the end of the month following the outage", "within three days of the outage"]
  added: ["of that month's fee", "of that month's fee, rising to 25% for longer outages"]

- question: "Can people at my company join without me inviting each one?"
  articles: [account/invite-members.md, account/roles.md]
  answer: |
    Yes, that's what domain joining is for. Once an admin turns it on under Settings > Members > Domain joining, anyone with a verified company email address can join as a viewer, no invitation needed. Public mail providers can't be used as the domain. Viewers can open dashboards and change filters, but they can't save changes. If someone needs to build charts, an admin can make them an editor from Settings > Members.

    For anyone without a company address, you can still send a regular invitation by choosing Invite people and picking their role. Those invitations expire after 72 hours, work only for the address they were sent to, and can be resent by an admin from the Pending tab.
  reused: ["join as a viewer", "join as an editor"]
  added: ["no invitation needed.", "no invitation needed. Admins are notified each time someone joins."]

- question: "My email address is changing. Will I lose my dashboards?"
  articles: [account/profile-faq.md, account/reset-password.md]
  answer: |
    Not at all, your dashboards and comments stay with you. To make the switch:

    1. Go to Profile > Contact.
    2. Change your email address there.
    3. Confirm the change from the message we send to the new address.

    Your old address keeps working until you confirm, so you can still use it in the meantime. Let me know if you run into any trouble along the way.
  reused: ["send to the new address", "send to the old address"]
  added: ["Change your email address there.", "Change your email address there and re-enter your password."]

- question: "My password reset link says it's invalid. Why?"
  articles: [account/reset-password.md, policies/account-recovery.md]
  answer: |
    There are a few likely reasons:

    - **It expired.** A reset link lasts 60 minutes.
    - **It was already used.** Each link works only once.
    - **It was replaced.** Asking for a new link cancels the older ones.

    Choose Forgot password on the sign-in page to request another, and always use the latest message. If nothing arrives, have a look in your junk folder.
  reused: ["lasts 60 minutes", "lasts 15 minutes"]
  added: ["in your junk folder", "in your junk folder or ask your admin to generate a link for you"]

- question: "What's the difference between the roles, and which ones do we pay for?"
  articles: [account/roles.md, billing/seats.md]
  answer: |
    Tallyfern has four roles:

    - **Viewers** can open dashboards and change filters, but cannot save changes.
    - **Editors** build charts and dashboards.
    - **Admins** also manage members and connections.
    - **The owner** controls the subscription, and there is only one.

    Each owner, admin and editor takes one paid seat, while viewers are free on every plan. Someone with a paid role in two workspaces takes a seat in each of them.
  reused: ["also manage members and connections", "also manage members and the subscription"]
  added: ["free on every plan", "free on every plan, up to 100 per workspace"]

- question: "Our card was declined. Are we about to be shut off?"
  articles: [billing/failed-payments.md, billing/invoices-faq.md]
  answer: |
    Not right away. We retry the card 3 times over the following week, and your billing contact gets an email after each attempt with the bank's reason. The workspace keeps working for a grace period of 14 days and then becomes read-only. To use a different card, open Settings > Billing > Payment method and choose Replace card. We accept Visa, Mastercard and American Express, but please never send a card number by email or chat.

    If the workspace does become read-only, your dashboards stay visible, although nobody can edit them and their numbers stop updating. Paying the open invoice unlocks everything straight away, so you can get back to work as soon as it's settled.
  reused: ["retry the card 3 times", "retry the card 14 times"]
  added: ["and then becomes read-only", "and then becomes read-only, and a late fee is added"]

- question: "Our trial ends on Friday and we need more time. Can you extend it?"
  articles: [billing/free-trial.md, policies/cancellation.md]
  answer: |
    Yes, support can extend a trial once, by 7 days. Write to us from the owner's address before the trial ends on Friday, and tell us what you still want to evaluate. If time does run out before you've picked a plan, the workspace is simply paused and nothing is charged. You can then choose a plan on the paused screen and carry on where you left off, with all charts and connections intact.
  reused: ["once, by 7 days", "once, by 21 days"]
  added: ["is simply paused", "is simply paused for up to 30 days"]

- question: "Our annual invoice is $1,400. Can we pay by bank transfer, and switch to euros?"
  articles: [billing/invoices-faq.md, billing/failed-payments.md]
  answer: |
    Unfortunately, neither is possible in your case.

    - **Bank transfer:** This is available for annual invoices of $2,000 or more, so your $1,400 invoice has to be paid by card. We accept Visa, Mastercard and American Express.
    - **Currency:** We do bill in US dollars, euros and pounds sterling. However, the currency is chosen at the first purchase and stays fixed for the life of the subscription.
  reused: ["for the life of the subscription", "for 60 days"]
  added: ["Visa, Mastercard and", "Visa, Mastercard, Discover and"]

- question: "We're a registered nonprofit. What would we pay, and can we stack the annual discount?"
  articles: [billing/plans-and-pricing.md, billing/seats.md]
  answer: |
    Registered nonprofits get 40% off after sending proof of their status. The list prices are $12 per editor per month for Starter and $29 for Pro, and viewers are free on every plan. Paying annually normally saves 15% on those two plans, but discounts can't be combined. That makes the nonprofit discount the better deal for you. If you need Enterprise, which starts at 50 editors, ask the sales team for a quote.

    To help you choose, Starter includes up to 10 dashboards and connects to at most 3 data sources, with help by email. Pro has unlimited dashboards, connects to as many as 25 data sources, and adds alerts, embedding, API access and live chat.
  reused: ["can't be combined", "can be combined"]
  added: ["proof of their status", "proof of their status, which must be renewed each year"]

- question: "Our annual Pro plan renewed 12 days ago. Can we still get a refund?"
  articles: [billing/refunds.md, policies/cancellation.md]
  answer: |
    Yes, you're still in time. Pro customers can get a full refund within 30 days of an annual renewal, counted from the invoice date. Once approved, the money goes back to the original payment method and takes 5 to 10 business days to reach your bank statement. We can't send it to a different card or bank. If you also want to cancel, the workspace owner can do so from Settings > Billing > Cancel subscription.

    There is no cancellation fee. Try not to leave the refund request too long, because one made after the window has closed has to be passed to the billing team for review, and support agents cannot approve an exception themselves.
  reused: ["5 to 10 business days", "3 business days"]
  added: ["counted from the invoice date", "counted from the invoice date, provided nobody has signed in since"]

- question: "I've been charged twice this month. How do I get one back?"
  articles: [billing/refunds.md, billing/invoices-faq.md]
  answer: |
    I'm sorry about that! A duplicate charge is always refunded in full, within 3 business days of the billing team confirming it. Please send us both invoice numbers so we can match the two payments. Owners and billing contacts can find the invoices under Settings > Billing > Invoices. The refund goes back to the original payment method, and it takes 5 to 10 business days to show on your bank statement.
  reused: ["the original payment method", "a different card"]
  added: ["both invoice numbers", "both invoice numbers and a screenshot of your statement"]

- question: "How do I authenticate to the API and page through a long list?"
  articles: [integrations/api.md, integrations/webhooks.md]
  answer: |
    Here's how to get started:

    1. Create a token under Profile > API tokens; it is shown only once.
    2. Send it as a bearer token in the Authorization header.
    3. Call a list endpoint, which returns at most 500 items per page.
    4. Use the `next_cursor` value to fetch the following page, until it comes back empty.

    The token has your own permissions and expires after 12 months unless you choose a shorter life. Don't build or alter cursors yourself.
  reused: ["the Authorization header", "the X-Tallyfern-Signature header"]
  added: ["500 items per page", "500 items per page, newest first"]

- question: "How do I connect our PostgreSQL database?"
  articles: [integrations/postgresql.md, security/ip-allowlist.md]
  answer: |
    You'll need PostgreSQL 12 or later, either hosted or self-run.

    1. Create a dedicated read-only user with SELECT on the tables you want to chart and USAGE on each schema.
    2. Allow both 203.0.113.10 and 203.0.113.11 in your firewall.
    3. Go to Data sources > Add > PostgreSQL and enter the host, database name, user and password.
    4. Choose Test connection on the data source page.

    The connector uses port 5432 by default and requires SSL.
  reused: ["port 5432", "port 22"]
  added: ["and requires SSL", "and requires SSL with a client certificate"]

- question: "Our private Slack channel isn't in the list. How do I post charts there?"
  articles: [integrations/slack.md, dashboards/sharing.md]
  answer: |
    The app needs to be invited to a private channel first.

    1. Type `/invite @Tallyfern` in that channel.
    2. Wait for it to appear in the channel list, which happens within a minute.
    3. Set up your snapshot from Share > Send to Slack.

    Bear in mind that everyone in the channel can see the chart image, even if they aren't a Tallyfern member. The app can post messages but can't read your conversations.
  reused: ["even if they aren't", "only if they are"]
  added: ["in that channel.", "in that channel (you must be the channel's creator)."]

- question: "My webhook signature check keeps failing. What am I doing wrong?"
  articles: [integrations/webhooks.md, integrations/api.md]
  answer: |
    The usual cause is parsing and rebuilding the JSON before you compute the signature. Try verifying it this way:

    1. Take the raw body of the POST request, exactly as it arrived.
    2. Compute an HMAC-SHA256 value over it with your endpoint's secret.
    3. Compare the result with the `X-Tallyfern-Signature` header.

    Every webhook carries this signature, so you can apply the same check to all events. Let me know if it still doesn't match!
  reused: ["your endpoint's secret", "your API token"]
  added: ["Compare the result", "Base64-encode and compare the result"]

- question: "How do I get notified when revenue drops under a target?"
  articles: [dashboards/alerts.md, integrations/slack.md]
  answer: |
    You can do this with a metric alert on Pro or Enterprise:

    1. Open a revenue chart that shows a single number or a line.
    2. Choose the bell icon.
    3. Set your target as the threshold, and specify that the value must be below it.
    4. Add the people or channels to notify.
    5. Choose **Save alert**.

    Once it fires, the alert stays silent for a cooldown of 6 hours, which you can change.
  reused: ["must be below it", "must be above it"]
  added: ["people or channels", "people, phone numbers or channels"]

- question: "We want to embed dashboards in our portal so each customer sees only their data. Possible?"
  articles: [dashboards/sharing.md, billing/plans-and-pricing.md]
  answer: |
    Yes, provided you're on Pro or Enterprise. You embed the dashboard in your site using an iframe with a signed URL. Your server signs that URL and can lock filters in it, which is how each customer ends up seeing only their own figures. A signed URL is valid for at most 12 hours. If you're currently on Starter, Pro costs $29 per editor per month and also adds alerts, API access and live chat.

    If you only need to show one dashboard to someone outside your company, a public link is another option, since it lets them view it without signing in. You can create one from Share > Public link, protect it with a passcode, and turn it off to block access at once.
  reused: ["on Pro or Enterprise", "on Starter or Pro"]
  added: ["using an iframe", "using our React component or an iframe"]

- question: "My export stopped with E3305 on Starter. What does it mean?"
  articles: [data/exports.md, billing/plans-and-pricing.md]
  answer: |
    Error E3305 means that the result is too large for a single export file. On Starter, one file can hold up to 100,000 rows. You have a few options:

    - **Narrow the date range** so that fewer rows are included.
    - **Split the result** by a column to stay under the limit.
    - **Upgrade** to Pro or Enterprise, where a file can hold 2 million rows.

    Hope that helps!
  reused: ["can hold 2 million rows", "can hold unlimited rows"]
  added: ["Hope that helps!", "Support can also lift the limit for a one-off export."]

- question: "How often do dashboards update, and can I force it?"
  articles: [data/refresh.md, account/roles.md]
  answer: |
    Automatic refreshes run every 24 hours on Starter, every hour on Pro and every 5 minutes on Enterprise. You can see when the last one happened at the foot of each chart. Editors can also force an update with the Refresh now button, up to 20 times per day for each data source. That counter starts again at midnight UTC. If you don't see the button, you may be a viewer, since it's hidden for that role.

    Should the automatic schedule put too much load on your database, an admin can choose a slower rhythm. There's also incremental sync, which reads only new and changed rows, although it needs a timestamp column that is updated on every write and doesn't notice rows removed at the source.
  reused: ["per day for each data source", "per hour for each data source"]
  added: ["at midnight UTC", "at midnight UTC, and unused refreshes roll over"]

- question: "Can I send a table to our S3 bucket every day?"
  articles: [data/scheduled-exports.md, data/exports.md]
  answer: |
    Yes, you can set that up as a scheduled export:

    1. Open the table you want to send.
    2. Choose Export, then Schedule.
    3. Pick the daily rhythm.
    4. Select Amazon S3 as the destination, along with a file format.
    5. Choose Save, then Send a test.

    The destination needs write permission only. File names carry the date and time of the run, so an earlier file is never overwritten.
  reused: ["Save, then Send a test", "Send a test, then Save"]
  added: ["along with a file format", "along with a file format and a compression level"]

- question: "How do I upload an Excel workbook, and are there limits?"
  articles: [data/upload-spreadsheets.md, data/exports.md]
  answer: |
    Uploading takes four steps:

    1. Open Data sources and choose Upload a file.
    2. Drop your spreadsheet on the page.
    3. Check the type we guessed for each column.
    4. Name the table and choose Import.

    The file can be at most 250 MB with at most 500 columns. Only the first sheet is read, and formulas are replaced by their values. For anything bigger, load it into a database and connect that.
  reused: ["Only the first sheet is read", "Every sheet is read"]
  added: ["at most 500 columns", "at most 500 columns, and it can't be password-protected"]

- question: "What is E4020 and how do I track down the cause?"
  articles: [troubleshooting/connection-errors.md, security/ip-allowlist.md]
  answer: |
    E4020 means your database host didn't answer within 20 seconds. Work through these checks:

    - **Server:** Make sure it's running; databases that sleep when idle often cause this on the first try.
    - **Host name:** Confirm that it's spelled correctly.
    - **Firewall:** Allow both 203.0.113.10 and 203.0.113.11.

    After each firewall change, choose Test connection on the data source page. The result shows whether name lookup, network, tunnel or sign-in failed.
  reused: ["both 203.0.113.10 and 203.0.113.11", "only 203.0.113.10"]
  added: ["within 20 seconds.", "within 20 seconds, a timeout you can raise in the connection settings."]

- question: "My charts are blank in the browser but fine for my coworker. Any ideas?"
  articles: [troubleshooting/slow-dashboards.md, troubleshooting/time-zones.md]
  answer: |
    Blank charts are most often caused by an ad blocker. Try the following, in order:

    1. Add Tallyfern to your ad blocker's list of exceptions.
    2. If that doesn't help, clear your browser cache.
    3. Check that JavaScript is turned on.
    4. Make sure you're using one of the two latest versions of Chrome, Edge, Firefox or Safari.

    Let me know how it goes, and we can keep digging if needed.
  reused: ["JavaScript is turned on", "JavaScript is not turned on"]
  added: ["clear your browser cache", "clear your browser cache and disconnect from any VPN"]

- question: "Why don't the daily totals match our other reporting tool?"
  articles: [troubleshooting/time-zones.md, data/refresh.md]
  answer: |
    The usual reason is the time zone. Charts group dates in UTC until an admin picks another zone, so a day in Tallyfern may not cover the same hours as a day in your other tool. An admin can change this under Settings > Workspace > Time zone. The change applies to past dates too, and daylight saving is handled for you. It's also worth checking the last refresh time, shown at the foot of each chart.

    If weekly totals differ as well, note that weekly charts start on Monday by default, and an admin can switch them to Sunday under Settings > Workspace > Calendar. The same page lets them pick the month in which your fiscal year begins, which quarters and year-to-date filters then follow.
  reused: ["An admin can change this", "Viewers can change this"]
  added: ["is handled for you.", "is handled for you. Members can override the zone in their own profile."]

- question: "For our vendor review: how do you encrypt data, and can we see your SOC 2?"
  articles: [security/encryption.md, security/scim-and-audit-log.md]
  answer: |
    Happy to help with your review.

    - **Encryption:** Customer data is encrypted at rest with AES-256 and in transit with TLS 1.2 or later. Keys are rotated every year.
    - **SOC 2:** Our Type II report is available from the Trust Center after you sign a confidentiality agreement. An outside firm renews it each autumn.
    - **Penetration test:** A summary of the latest one is in the same place.
  reused: ["at rest with AES-256 and in transit", "in transit with AES-256 and at rest"]
  added: ["renews it each autumn", "renews it each autumn, together with our ISO 27001 certificate"]

- question: "We allowed one of your IP addresses and the connection only works some of the time. Why?"
  articles: [security/ip-allowlist.md, troubleshooting/connection-errors.md]
  answer: |
    Tallyfern connects from two addresses, 203.0.113.10 and 203.0.113.11, and traffic moves between them without warning. With just one allowed, your firewall blocks us whenever we use the other. Add the missing address, then choose Test connection on the data source page. Cloud firewalls can take a minute to apply a new rule, so allow a moment for that. If our list of addresses ever changes, we announce it two months ahead.

    If the test still fails, its result shows which stage is at fault: name lookup, network, tunnel or sign-in. And if you see error E4020, meaning the host didn't answer within 20 seconds, keep in mind that databases that sleep when idle often cause it on the first try.
  reused: ["can take a minute", "can take two months"]
  added: ["two months ahead", "two months ahead in our developer newsletter"]

- question: "Can we create and remove users automatically from our identity provider?"
  articles: [security/scim-and-audit-log.md, security/sso.md]
  answer: |
    Yes, Enterprise workspaces can do this through SCIM 2.0. Generate a provisioning secret under Settings > Security > SCIM and paste it into your identity provider. Groups in the provider then map to Tallyfern roles. When you deactivate someone there, they lose access to Tallyfern within 10 minutes. Their dashboards pass to the workspace owner, and their seat becomes free for someone else.

    If you'd also like single sign-on, it works with Okta, Microsoft Entra ID, Google Workspace and other SAML providers. To set that up, upload your provider's metadata file under Settings > Security > SSO and test it before you enforce it.
  reused: ["Yes, Enterprise workspaces", "Yes, Pro and Enterprise workspaces"]
  added: ["Their dashboards pass", "Their API tokens are revoked, their dashboards pass"]

- question: "Does Tallyfern work with Okta, and which plan do we need?"
  articles: [security/sso.md, billing/plans-and-pricing.md]
  answer: |
    Yes, single sign-on works with Okta, as well as Microsoft Entra ID, Google Workspace and any other provider that follows SAML 2.0. It's included in the Pro and Enterprise plans. To set it up:

    1. Upload Okta's metadata file under Settings > Security > SSO.
    2. Test that it works.
    3. Enforce it once the test succeeds.

    If you also want automatic user provisioning, you'll need Enterprise.
  reused: ["you'll need Enterprise", "you'll need Pro"]
  added: ["follows SAML 2.0", "follows SAML 2.0 or OpenID Connect"]

- question: "How do I turn on 2FA? Can I use text messages?"
  articles: [security/two-factor.md, account/profile-faq.md]
  answer: |
    SMS text messages aren't supported, but you can use an authenticator app or a hardware security key. To set up an app:

    1. Open Profile > Security and choose Set up two-factor.
    2. Scan the QR code with your authenticator app.
    3. Type the six-digit code that the app shows.
    4. Store the ten recovery codes somewhere safe, away from your phone.

    Each recovery code works once. If you prefer keys, you can register several, and we suggest keeping a spare.
  reused: ["the ten recovery codes", "the six recovery codes"]
  added: ["Each recovery code works once.", "Each recovery code works once and expires after a year."]

- question: "I think someone has got into my account. What should I do?"
  articles: [policies/account-recovery.md, account/reset-password.md, integrations/api.md]
  answer: |
    Please tell support right away, and they will sign out all of your account's devices and escalate to the security team at once. After that:

    - **Choose a new password.** It must have at least 12 characters and not appear in a known breach list.
    - **Review your API tokens.** You can revoke them under Profile > API tokens.

    Remember that support never asks for a password or token. Any secret pasted into a ticket is treated as exposed and must be revoked.
  reused: ["never asks for a password or token", "asks for a token, never a password"]
  added: ["to the security team at once", "to the security team at once, freezing your billing details too"]

- question: "A colleague messed up our dashboard yesterday. Can we go back?"
  articles: [dashboards/sharing.md, policies/data-retention.md]
  answer: |
    Yes, version history holds the last 100 versions of each dashboard. To roll back:

    1. Open the dashboard.
    2. Choose the clock icon in the toolbar.
    3. Pick the version from before the changes, which any editor can roll back to.

    If the dashboard was deleted rather than edited, it stays in the trash for 28 days. An admin can restore it from there, together with its charts, filters and comments.
  reused: ["the last 100 versions", "the last 90 days"]
  added: ["in the toolbar.", "in the toolbar to see a side-by-side comparison of versions."]

- question: "We see E4031 during busy hours. What can we do?"
  articles: [troubleshooting/connection-errors.md, integrations/postgresql.md, data/refresh.md]
  answer: |
    E4031 means your database has no free connections left. Tallyfern opens up to ten at once, so there are two direct fixes:

    - **Use fewer connections:** Lower that number under Edit connection > Advanced.
    - **Allow more connections:** Raise the limit on your server.

    To lighten the load further, an admin can choose a slower refresh rhythm. If you're on PostgreSQL, we also suggest pointing us at a read replica.
  reused: ["Raise the limit", "Lower the limit"]
  added: ["on your server.", "on your server to at least 200."]

- question: "Our main dashboard has 40 charts and takes ages to load. How do we speed it up?"
  articles: [troubleshooting/slow-dashboards.md, data/refresh.md]
  answer: |
    Dashboards load slowly once they hold more than 25 charts, so at 40 that's the likely culprit. Here's what I'd suggest:

    - **Split it into tabs.** Only the open tab runs its queries.
    - **Find the slow charts.** The speedometer icon shows which ones take longest.
    - **Lighten heavy queries.** Add a date filter, index the filtered columns or chart a summary table.
  reused: ["Only the open tab runs", "Every tab runs"]
  added: ["Split it into tabs.", "Split it into tabs with the Auto-arrange button."]

- question: "How do I start receiving webhooks in our own service?"
  articles: [integrations/webhooks.md, security/ip-allowlist.md]
  answer: |
    Setting up an endpoint is straightforward:

    1. Go to Settings > Integrations > Webhooks and add your endpoint.
    2. Make sure its address uses HTTPS and is reachable from the internet.
    3. Tick the events that it should receive.

    Each event arrives as a JSON body in a POST request, with an HMAC-SHA256 signature that you can verify. Your service should answer within 10 seconds, or the webhook is retried 6 times.
  reused: ["is reachable from the internet", "is on a private network"]
  added: ["that it should receive.", "that it should receive, then confirm the test ping we send."]

- question: "Is there an uptime guarantee on Pro?"
  articles: [policies/service-levels.md, billing/plans-and-pricing.md]
  answer: |
    No, Pro runs on the same systems as Enterprise but carries no uptime commitment. The 99.9% monthly commitment, and the 10% service credit if we miss it, apply to Enterprise workspaces. On Pro you do get live chat and a first response within 8 business hours. And if your whole workspace is ever unreachable, your report goes to the on-call engineer immediately, just as it would on any plan.

    During an outage like that, we post updates on the status page every half hour. If a formal commitment matters to you, the Enterprise plan starts at 50 editors and is priced by annual contract, and the sales team can prepare a quote.
  reused: ["within 8 business hours", "within 1 hour"]
  added: ["you do get live chat", "you do get phone support, live chat"]
